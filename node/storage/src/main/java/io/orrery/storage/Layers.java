package io.orrery.storage;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Shadow;
import io.orrery.query.index.IndexWriter;
import io.orrery.query.index.Lookups;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Writes items in two layers. The items and their index show the region's tentative writes, so
 * reads need know nothing of them. Beneath each, a shadow follows the hub's log until the verdict
 * comes.
 */
final class Layers {
  private final Draft draft;
  private final IndexWriter index;
  private Lookups.Floors floors = Lookups.Floors.HIGHEST;

  Layers(Draft draft, IndexWriter index) {
    this.draft = draft;
    this.index = index;
  }

  /** What the search for expired items must go back to. */
  Lookups.Floors floors() {
    return floors;
  }

  /** Changes an item in the hub's log, which a tentative write may cover. Returns what it was. */
  @Nullable Item confirm(byte[] key, @Nullable Item item) throws RocksDBException {
    Shadow shadow = draft.get(Keys.shadow(key), Shadow.parser());
    Item shown = draft.get(key, Item.parser());
    if (shadow == null) {
      show(key, shown, item);
      return shown;
    }
    index.lookUp(Keys.place(key), confirmed(shadow), item, true);
    // The two layers may have had an entry in common.
    index.lookUp(Keys.place(key), null, shown, false);
    draft.set(Keys.shadow(key), shadow(shadow.getSequence(), item));
    return confirmed(shadow);
  }

  /** Changes an item that nothing covers. */
  void show(byte[] key, @Nullable Item before, @Nullable Item after) throws RocksDBException {
    index.change(Keys.place(key), before, after);
    draft.set(key, after);
    if (after != null) {
      floors = floors.lowest(Lookups.Floors.beneath(after));
    }
  }

  /** Shows what a tentative commit wrote, except where a later one shows. */
  void cover(Commit tentative) throws RocksDBException {
    for (Mutation mutation : tentative.getMutationsList()) {
      byte[] key = Keys.item(mutation);
      Shadow shadow = draft.get(Keys.shadow(key), Shadow.parser());
      if (shadow == null || shadow.getSequence() <= tentative.getLsn()) {
        Item shown = draft.get(key, Item.parser());
        Item confirmed = shadow == null ? shown : confirmed(shadow);
        show(key, shown, result(mutation));
        index.lookUp(Keys.place(key), null, confirmed, true);
        draft.set(Keys.shadow(key), shadow(tentative.getLsn(), confirmed));
      }
    }
  }

  /** Shows the hub's log again wherever this was the last tentative commit. */
  void uncover(Commit tentative) throws RocksDBException {
    for (Mutation mutation : tentative.getMutationsList()) {
      byte[] key = Keys.item(mutation);
      Shadow shadow = draft.get(Keys.shadow(key), Shadow.parser());
      if (shadow != null && shadow.getSequence() == tentative.getLsn()) {
        Item confirmed = confirmed(shadow);
        show(key, draft.get(key, Item.parser()), confirmed);
        draft.set(Keys.shadow(key), null);
        if (confirmed != null && confirmed.getConfirmedAt() == 0) {
          floors =
              floors.lowest(new Lookups.Floors(confirmed.getLsn(), Long.MAX_VALUE, Long.MAX_VALUE));
        }
      }
    }
  }

  static @Nullable Item result(Mutation mutation) {
    return mutation.getKind() == Mutation.Kind.DELETE ? null : mutation.getItem();
  }

  private static @Nullable Item confirmed(Shadow shadow) {
    return shadow.hasConfirmed() ? shadow.getConfirmed() : null;
  }

  private static Shadow shadow(long sequence, @Nullable Item confirmed) {
    Shadow.Builder shadow = Shadow.newBuilder().setSequence(sequence);
    return (confirmed == null ? shadow : shadow.setConfirmed(confirmed)).build();
  }
}
