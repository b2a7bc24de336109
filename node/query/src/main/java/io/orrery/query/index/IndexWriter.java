package io.orrery.query.index;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out how writes change a partition's index. The changes gather until they are taken, and
 * must then be stored before it is used again. One thread uses it.
 */
public final class IndexWriter {
  /** A key to put, or to delete if it has no value. */
  public static final class Change {
    public final byte[] key;
    public final byte @Nullable [] value;

    Change(byte[] key, byte @Nullable [] value) {
      this.key = key;
      this.value = value;
    }
  }

  private static final class Count {
    long value;
    long written;
  }

  private static final int KEPT_COUNTS = 512;

  /** The size of the items is kept like the count of a path. */
  private static final long BYTES = IndexPath.ROOT_ID + 1;

  private final KeySpace stored;
  private final Map<Long, Count> counts = new HashMap<>();
  private List<Change> changes = new ArrayList<>();
  private Coverage coverage;
  private boolean emptied;

  public IndexWriter(KeySpace stored, Coverage coverage) {
    this.stored = stored;
    this.coverage = coverage;
  }

  public Coverage coverage() {
    return coverage;
  }

  /** The size of the items' bodies, with the changes so far. */
  public long itemBytes() {
    count(0, BYTES);
    return requireNonNull(counts.get(BYTES)).value;
  }

  /** An item is created, replaced or deleted. */
  public void change(ByteString place, @Nullable Item before, @Nullable Item after) {
    if (before != null && after != null && before.getNumber() != after.getNumber()) {
      change(place, before, null);
      change(place, null, after);
      return;
    }
    count(
        (after == null ? 0 : after.getBody().size())
            - (before == null ? 0 : before.getBody().size()),
        BYTES);
    lookUp(place, before, after, false);
    if (before != null
        && after != null
        && before.getTimestamp() == after.getTimestamp()
        && before.getBody().equals(after.getBody())) {
      return;
    }
    if (before != null) {
      Extractor old = extract(coverage, before);
      if (after == null) {
        remove(before.getNumber(), old);
      } else {
        replace(place, after.getNumber(), old, extract(coverage, after));
      }
    } else if (after != null) {
      add(place, after.getNumber(), extract(coverage, after));
    }
  }

  /** Changes only the entries that every item has; see {@link Lookups#entries}. */
  public void lookUp(
      ByteString place, @Nullable Item before, @Nullable Item after, boolean hidden) {
    if (before != null) {
      Lookups.entries(place, before, hidden, (key, value) -> changes.add(new Change(key, null)));
    }
    if (after != null) {
      Lookups.entries(place, after, hidden, (key, value) -> changes.add(new Change(key, value)));
    }
  }

  /** Takes one step of a rebuild. The function gives the item that is now at a place. */
  public void rebuild(IndexState next, Function<ByteString, Item> items) {
    reindex(coverage.state(), next, coverage.at(next), items);
  }

  /** Takes back the step that led from a state to the current one. */
  public void undoRebuild(IndexState previous, Function<ByteString, Item> items) {
    reindex(previous, coverage.state(), coverage.at(previous), items);
  }

  /** The caller deletes the whole stored index, before the changes that it takes next. */
  public void empty() {
    changes.clear();
    counts.clear();
    coverage = Coverage.DEFAULT;
    emptied = true;
  }

  /** Sets the state of a partition that has no items yet. */
  public void adopt(IndexState state) {
    coverage = coverage.at(state);
  }

  /** The changes so far, by key. Of those to one key, the last holds. */
  public List<Change> pending() {
    counts.forEach(
        (path, count) -> {
          if (count.value != count.written) {
            count.written = count.value;
            byte[] value = count.value == 0 ? null : Longs.toByteArray(count.value);
            changes.add(new Change(IndexKeys.head(IndexKeys.COUNT, path), value));
          }
        });
    changes.sort((one, other) -> Arrays.compareUnsigned(one.key, other.key));
    return changes;
  }

  public List<Change> take() {
    List<Change> taken = pending();
    changes = new ArrayList<>();
    emptied = false;
    if (counts.size() > KEPT_COUNTS) {
      counts.clear();
    }
    return taken;
  }

  private void reindex(
      IndexState earlier, IndexState later, Coverage target, Function<ByteString, Item> items) {
    long end = earlier.hasRebuild() ? earlier.getRebuild().getEnd() : Long.MAX_VALUE;
    places(earlier.getRebuild().getNext(), later.hasRebuild() ? later.getRebuild().getNext() : end)
        .forEach(
            (number, place) -> {
              Item item = items.apply(place);
              replace(place, number, extract(coverage, item), extract(target, item));
            });
    coverage = target;
  }

  private SortedMap<Long, ByteString> places(long first, long end) {
    SortedMap<Long, ByteString> places = new TreeMap<>();
    byte[] from = IndexKeys.directory(first);
    if (!emptied && first < end) {
      try (KeySpace.Walk walk = stored.walk(from, IndexKeys.directory(end))) {
        for (boolean more = walk.seek(from); more; more = walk.next()) {
          places.put(IndexKeys.number(walk.key()), IndexKeys.place(walk.value()));
        }
      }
    }
    for (Change change : changes) {
      if (change.key[0] == IndexKeys.DIRECTORY[0]) {
        places.compute(
            IndexKeys.number(change.key),
            (number, place) -> change.value == null ? null : IndexKeys.place(change.value));
      }
    }
    return places.subMap(first, end);
  }

  private void add(ByteString place, long number, Extractor item) {
    for (byte[] entry : item.entries()) {
      changes.add(new Change(entry, IndexKeys.NO_VALUE));
    }
    long[] defined = item.defined();
    changes.add(new Change(IndexKeys.directory(number), IndexKeys.listing(place, defined)));
    count(1, defined);
    count(1, IndexPath.ROOT_ID);
  }

  private void remove(long number, Extractor item) {
    item.entries().forEach(entry -> changes.add(new Change(entry, null)));
    changes.add(new Change(IndexKeys.directory(number), null));
    count(-1, item.defined());
    count(-1, IndexPath.ROOT_ID);
  }

  /** Writes only the entries that differ. */
  private void replace(ByteString place, long number, Extractor before, Extractor after) {
    List<byte[]> old = before.sortedEntries();
    List<byte[]> now = after.sortedEntries();
    for (int i = 0, j = 0; i < old.size() || j < now.size(); ) {
      int order =
          i == old.size()
              ? 1
              : j == now.size() ? -1 : Arrays.compareUnsigned(old.get(i), now.get(j));
      if (order != 0) {
        changes.add(
            order < 0 ? new Change(old.get(i), null) : new Change(now.get(j), IndexKeys.NO_VALUE));
      }
      i += order <= 0 ? 1 : 0;
      j += order >= 0 ? 1 : 0;
    }
    long[] wasDefined = before.defined();
    long[] defined = after.defined();
    if (!Arrays.equals(wasDefined, defined)) {
      changes.add(new Change(IndexKeys.directory(number), IndexKeys.listing(place, defined)));
      count(-1, wasDefined);
      count(1, defined);
    }
  }

  private void count(int difference, long... paths) {
    for (long path : paths) {
      Count count = counts.get(path);
      if (count == null) {
        count = new Count();
        count.value = emptied ? 0 : IndexKeys.count(stored, path);
        count.written = count.value;
        counts.put(path, count);
      }
      count.value += difference;
    }
  }

  private static Extractor extract(Coverage coverage, Item item) {
    return new Extractor(coverage.policyOf(item.getNumber()), item);
  }
}
