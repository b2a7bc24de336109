package io.orrery.chaos.check;

import static java.util.Comparator.comparingLong;

import io.orrery.chaos.history.BadHistoryException;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.store.Transfer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Traces what reads saw back to the writes, in a history where no value is written twice to a key.
 *
 * <p>A partition has one log, so a write that was acknowledged before another began is the older.
 * That is all the order a client can be sure of, and all that the checkers rely on.
 */
final class Versions {
  /**
   * What a read found under one key.
   *
   * @param write the value's origin; null if the item was absent, or if nobody wrote the value
   */
  record Sighting(Op read, String key, @Nullable Object value, @Nullable Op write) {
    boolean olderThan(Op other) {
      return value == null || (write != null && write.settled() < other.start());
    }

    String describe() {
      return value == null ? "no " + key : key + " = " + Op.show(value);
    }
  }

  private record Version(String key, @Nullable Object value) {}

  private final Map<Version, Op> writes = new HashMap<>();
  private final Set<Object> inConflictsFeed = new HashSet<>();

  /** For each key and time, the first durable write to be acknowledged of those begun since. */
  private final Map<String, NavigableMap<Long, Op>> successors = new LinkedHashMap<>();

  /** A cluster that never recovered gave no conflicts feed, so what these lost is not known. */
  private final List<Op> unaccountedFailovers;

  private final List<Op> durable;
  private final List<Op> reads;

  Versions(History history) {
    for (Op op : history.ops()) {
      if (op.is(Op.CONFLICTS) && op.result() instanceof List<?> values) {
        inConflictsFeed.addAll(values);
      } else if (op.isWrite() && writes.put(new Version(op.key(), op.written()), op) != null) {
        throw new BadHistoryException(
            "this model needs every written value to be new, but "
                + op.describe()
                + " repeats one");
      }
    }
    boolean neverRecovered = !history.where(op -> op.is(Op.RECOVER) && !op.ok()).isEmpty();
    unaccountedFailovers = history.where(op -> neverRecovered && op.is(Op.UNPLANNED_FAILOVER));
    List<Op> acknowledged = history.where(op -> op.isWrite() && op.ok() && !rolledBack(op));
    for (int index = acknowledged.size() - 1; index >= 0; index--) {
      Op write = acknowledged.get(index);
      NavigableMap<Long, Op> ofKey = successors.computeIfAbsent(write.key(), k -> new TreeMap<>());
      if (ofKey.isEmpty() || write.end() < ofKey.firstEntry().getValue().end()) {
        ofKey.put(write.start(), write);
      }
    }
    durable = acknowledged.stream().sorted(comparingLong(Op::end)).toList();
    reads = history.where(op -> op.ok() && (op.is(Op.READ) || op.is(Op.READ_ALL)));
  }

  /** Clients' successful reads, in order of their starts. */
  List<Op> reads() {
    return reads;
  }

  /** The acknowledged writes that no failover rolled back, in order of acknowledgement. */
  List<Op> durable() {
    return durable;
  }

  /** A write in the conflicts feed may have been seen, but no read can be required to see it. */
  boolean rolledBack(Op write) {
    return inConflictsFeed.contains(write.written())
        || unaccountedFailovers.stream()
            .anyMatch(
                failover -> write.end() >= failover.start() && write.start() <= failover.end());
  }

  @Nullable Op writeOf(String key, @Nullable Object value) {
    return writes.get(new Version(key, value));
  }

  /** A read of a whole partition also sees which keys are absent. */
  List<Sighting> sightings(Op read) {
    if (read.is(Op.READ) || !(read.result() instanceof Map<?, ?> items)) {
      return List.of(sighting(read, read.key(), read.result()));
    }
    List<Sighting> all = new ArrayList<>();
    items.forEach(
        (key, value) -> {
          // A balance is a sum, not the value of any one write.
          if (!Transfer.isAccount(key.toString())) {
            all.add(sighting(read, key.toString(), value));
          }
        });
    for (String key : successors.keySet()) {
      if (!items.containsKey(key)) {
        all.add(sighting(read, key, null));
      }
    }
    return all;
  }

  /** The first durable write to replace what was seen, if it was acknowledged before the time. */
  @Nullable Op missed(Sighting seen, long before) {
    NavigableMap<Long, Op> ofKey = successors.get(seen.key());
    if (ofKey == null || (seen.value() != null && seen.write() == null)) {
      return null;
    }
    Map.Entry<Long, Op> next =
        seen.write() == null ? ofKey.firstEntry() : ofKey.higherEntry(seen.write().settled());
    return next != null && next.getValue().end() < before ? next.getValue() : null;
  }

  /** A list is the version that its last append made. */
  private Sighting sighting(Op read, String key, @Nullable Object found) {
    Object value =
        found instanceof List<?> list ? (list.isEmpty() ? null : list.get(list.size() - 1)) : found;
    return new Sighting(read, key, value, value == null ? null : writeOf(key, value));
  }
}
