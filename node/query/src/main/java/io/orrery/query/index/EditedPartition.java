package io.orrery.query.index;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import org.jspecify.annotations.Nullable;

/** A partition as a transaction sees it: with its own writes, in the items and the index alike. */
public final class EditedPartition {
  private final EditedKeys items;
  private final EditedKeys index;
  private final IndexWriter writer;
  private final IndexedPartition edited;

  public EditedPartition(IndexedPartition base) {
    items = new EditedKeys(base.items);
    index = new EditedKeys(base.index);
    writer = new IndexWriter(index, base.coverage());
    edited = new IndexedPartition(items, index, base.coverage());
  }

  /** One that is held in memory alone. */
  public static EditedPartition empty(IndexPolicy policy) {
    return new EditedPartition(
        new IndexedPartition(
            EditedKeys.NONE,
            EditedKeys.NONE,
            Coverage.DEFAULT.at(IndexState.newBuilder().setPolicy(policy.source()).build())));
  }

  /** Deletes the item if there is none. No cursor may be open. */
  public void put(ByteString place, @Nullable Item item) {
    StoredItem before = edited.itemAt(place);
    writer.change(place, before == null ? null : before.item(), item);
    writer.take().forEach(change -> index.put(change.key, change.value));
    items.put(place.toByteArray(), item == null ? null : item.toByteArray());
  }

  public PartitionReader reader() {
    return edited;
  }
}
