package io.orrery.query.run;

import io.orrery.model.Limits;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the entries with the least keys, within a count and a weight. It holds everything that it
 * was given below its cutoff, so a later pass can go on from there.
 */
final class Smallest<K, V> {
  private final NavigableMap<K, V> entries;
  private final Comparator<K> order;
  private final ToLongBiFunction<K, V> weigher;
  private final int capacity;
  private @Nullable K cutoff;
  private long weight;

  Smallest(Comparator<K> order, ToLongBiFunction<K, V> weigher, int capacity) {
    this.entries = new TreeMap<>(order);
    this.order = order;
    this.weigher = weigher;
    this.capacity = capacity;
  }

  NavigableMap<K, V> entries() {
    return entries;
  }

  /** The least key that was dropped, if any was. */
  @Nullable K cutoff() {
    return cutoff;
  }

  long weight() {
    return weight;
  }

  boolean admits(K key) {
    return cutoff == null || order.compare(key, cutoff) < 0;
  }

  /** For a new key that it admits. */
  void put(K key, V value) {
    entries.put(key, value);
    weight += weigher.applyAsLong(key, value);
  }

  /** Notes that an entry has become heavier. */
  void grew(long by) {
    weight += by;
  }

  void trim() {
    while (entries.size() > capacity || (weight > Limits.MAX_PAGE_BYTES && entries.size() > 1)) {
      cutAt(entries.lastKey());
    }
  }

  void cutAt(K key) {
    if (admits(key)) {
      cutoff = key;
      NavigableMap<K, V> dropped = entries.tailMap(key, true);
      dropped.forEach((gone, value) -> weight -= weigher.applyAsLong(gone, value));
      dropped.clear();
    }
  }
}
