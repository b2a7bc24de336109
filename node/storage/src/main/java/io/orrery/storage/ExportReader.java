package io.orrery.storage;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.api.LogPlace;
import io.orrery.proto.api.SavedItem;
import io.orrery.proto.api.SavedItems;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.LoggedCommit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Shadow;
import io.orrery.proto.log.StoredState;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.Snapshot;

/**
 * Reads one page of a replica as it was at an LSN, while writes go on, and keeps nothing between
 * pages.
 *
 * <p>An item's version at that LSN is either still stored, or the before-image of the first later
 * commit that touched it. So each stretch of the scan takes the items that are old enough, and then
 * owes a reading of the log, up to its own snapshot, for those that it came too late for. Every
 * item is given exactly once, and the log need last only from one page to the next.
 */
final class ExportReader {
  private static final int PAGE_BYTES = 2 << 20;

  /** A page ends after this much has been read, even if none of it was wanted. */
  private static final int MOST_READ_BYTES = 16 << 20;

  private static final ByteString ZERO = ByteString.copyFrom(new byte[1]);
  private static final Comparator<ByteString> ORDER =
      ByteString.unsignedLexicographicalComparator();

  private final Rocks rocks;
  private final ChangeLog log;
  private final ReplicaState state;
  private final ExportCursor.Builder cursor;
  private final Map<ByteString, SavedItem> found = new TreeMap<>(ORDER);
  private long foundBytes;
  private long readBytes;
  private boolean full;

  ExportReader(Rocks rocks, ChangeLog log, ReplicaState state, ExportCursor cursor) {
    this.rocks = rocks;
    this.log = log;
    this.state = state;
    this.cursor = cursor.toBuilder();
  }

  ExportPage read() {
    if (!cursor.hasAt()) {
      String obstacle = fixPoint();
      if (!obstacle.isEmpty()) {
        return ExportPage.newBuilder().setObstacle(obstacle).build();
      }
    }
    if (owesLog() && !readLog()) {
      return ExportPage.newBuilder()
          .setObstacle("The change log no longer reaches back that far.")
          .build();
    }
    if (!owesLog() && owesScan()) {
      scan();
    }
    ExportPage.Builder page =
        ExportPage.newBuilder()
            .setItems(SavedItems.newBuilder().addAllItems(found.values()).build().toByteString())
            .setCount(found.size())
            .setAt(cursor.getAt());
    return (owesLog() || owesScan() ? page.addNext(cursor) : page).build();
  }

  private boolean owesLog() {
    return cursor.getReadLsn() < cursor.getOwedLsn();
  }

  private boolean owesScan() {
    return !cursor.hasSince() && ORDER.compare(cursor.getResume(), cursor.getEnd()) < 0;
  }

  /** Returns what stands in the way, if anything. */
  private String fixPoint() {
    LogPlace since = cursor.getSince();
    if (!History.contains(
        state, Position.newBuilder().setEpoch(since.getEpoch()).setLsn(since.getLsn()).build())) {
      return "A failover has lost writes that the earlier backup holds.";
    }
    long lsn = state.getLsn();
    if (cursor.getAtMillis() != 0) {
      long earliest = earliestMillis();
      if (cursor.getAtMillis() < earliest) {
        return earliest == Long.MAX_VALUE
            ? "The partition was copied from another region, and has no history yet."
            : "The change log reaches back only to " + Instant.ofEpochMilli(earliest) + ".";
      }
      lsn =
          Math.max(
              state.getTrimmedLsn(), log.trimPoint(lsn, Long.MAX_VALUE, cursor.getAtMillis() + 1));
    }
    cursor
        .setAt(LogPlace.newBuilder().setEpoch(History.position(state, lsn).getEpoch()).setLsn(lsn))
        .setReadLsn(cursor.hasSince() ? since.getLsn() : lsn)
        .setOwedLsn(lsn);
    return "";
  }

  /** The time from which the log tells every state. */
  private long earliestMillis() {
    long trimmed = state.getTrimmedLsn();
    long[] earliest = {trimmed == 0 ? 0 : Long.MAX_VALUE};
    if (trimmed > 0) {
      // The last record that was trimmed is still there, unless a copy stands in for it.
      log.visitAfter(
          trimmed - 1,
          record -> {
            boolean dated =
                record.getCommit().getLsn() == trimmed
                    || record.getCommit().getTimestampMillis() != 0;
            if (dated) {
              earliest[0] = record.getLatestMillis();
            }
            return !dated;
          });
    }
    return earliest[0];
  }

  /** Returns false if the log lacks any of what is owed. */
  private boolean readLog() {
    long from = cursor.getReadLsn();
    log.visitAfter(
        from,
        record -> {
          // A gap would be commits missed. LSNs jump, but each commit names the one before.
          if (record.getCommit().getPreviousLsn() != cursor.getReadLsn()
              || !take(wantedOf(record), record.getSerializedSize())) {
            return false;
          }
          cursor.setReadLsn(record.getCommit().getLsn());
          return owesLog();
        });
    return log.reaches(from) && (full || !owesLog());
  }

  private Map<ByteString, SavedItem> wantedOf(LoggedCommit record) {
    Map<ByteString, SavedItem> wanted = new HashMap<>();
    Iterator<Item> images = record.getBeforeList().iterator();
    for (Mutation mutation : record.getCommit().getMutationsList()) {
      Item before = mutation.getKind() == Mutation.Kind.CREATE ? null : images.next();
      ByteString place = mutation.getEpk().concat(mutation.getIdBytes());
      if (ORDER.compare(place, cursor.getStart()) < 0
          || ORDER.compare(place, cursor.getEnd()) >= 0) {
        continue;
      }
      if (cursor.hasSince()) {
        boolean deleted = before != null && mutation.getKind() == Mutation.Kind.DELETE;
        wanted.put(
            place,
            saved(before != null && deleted ? before : mutation.getItem())
                .setDeleted(deleted)
                .build());
      } else if (before != null
          && isOldEnough(before)
          && ORDER.compare(place, cursor.getOwedFrom()) >= 0) {
        wanted.put(place, saved(before).build());
      }
    }
    return wanted;
  }

  private void scan() {
    ByteString from = Collections.max(List.of(cursor.getResume(), cursor.getStart()), ORDER);
    cursor.setOwedFrom(from).setResume(cursor.getEnd());
    Snapshot snapshot = rocks.snapshot();
    try (ReadOptions then = new ReadOptions().setSnapshot(snapshot)) {
      StoredState scanned = rocks.get(rocks.records, then, Keys.STATE, StoredState.parser());
      cursor.setOwedLsn(scanned == null ? 0 : scanned.getReplica().getLsn());
      // Where a tentative write shows among the items, what the log holds is in its shadow.
      ByteString[] next = {from};
      rocks.scan(
          rocks.records,
          snapshot,
          Keys.shadow(Keys.itemBound(from)),
          Keys.shadow(Keys.itemBound(cursor.getEnd())),
          (key, value) -> {
            ByteString place = Keys.place(key);
            scanItems(snapshot, next[0], place);
            next[0] = place.concat(ZERO);
            Shadow shadow = Rocks.parse(Shadow.parser(), value);
            return !full
                && offer(place, shadow.hasConfirmed() ? shadow.getConfirmed() : null, value.length);
          });
      if (!full) {
        scanItems(snapshot, next[0], cursor.getEnd());
      }
    } finally {
      rocks.release(snapshot);
    }
  }

  private void scanItems(Snapshot snapshot, ByteString start, ByteString end) {
    rocks.scan(
        rocks.records,
        snapshot,
        Keys.itemBound(start),
        Keys.itemBound(end),
        (key, value) -> offer(Keys.place(key), Rocks.parse(Item.parser(), value), value.length));
  }

  /** Returns whether the scan goes on. */
  private boolean offer(ByteString place, @Nullable Item item, int read) {
    if (!take(
        item != null && isOldEnough(item) ? Map.of(place, saved(item).build()) : Map.of(), read)) {
      cursor.setResume(place);
    }
    return !full;
  }

  private boolean isOldEnough(Item item) {
    return item.getLsn() <= cursor.getAt().getLsn();
  }

  /** Takes all or none, and always the first. */
  private boolean take(Map<ByteString, SavedItem> items, int read) {
    for (SavedItem item : items.values()) {
      foundBytes += item.getSerializedSize();
    }
    full = readBytes > MOST_READ_BYTES || (foundBytes > PAGE_BYTES && !found.isEmpty());
    if (!full) {
      readBytes += read;
      found.putAll(items);
    }
    return !full;
  }

  private static SavedItem.Builder saved(Item item) {
    return SavedItem.newBuilder().setBody(item.getBody()).setTimestamp(item.getTimestamp());
  }
}
