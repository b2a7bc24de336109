package io.orrery.query.run;

import io.orrery.model.OrreryException;
import io.orrery.query.PageRequest;
import io.orrery.query.QueryMetrics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What one page has cost so far, and whether it should stop. */
public final class Meter {
  private static final int ENTRIES_PER_CHECK = 1024;

  final Set<String> usedIndexes = new LinkedHashSet<>();
  final Set<String> potentialIndexes = new LinkedHashSet<>();
  private final PageRequest request;
  private final long start = System.nanoTime();
  private long items;
  private long bytes;
  private long entries;

  public Meter(PageRequest request) {
    this.request = request;
  }

  void countItem(int size) {
    items++;
    bytes += size;
    checkCancelled();
  }

  void countEntry() {
    if (++entries % ENTRIES_PER_CHECK == 0) {
      checkCancelled();
    }
  }

  void checkCancelled() {
    if (request.cancelled().getAsBoolean()) {
      throw OrreryException.timeout("The query was cancelled.");
    }
  }

  long nanosLeft() {
    return request.time().toNanos() - (System.nanoTime() - start);
  }

  boolean outOfTime() {
    return nanosLeft() <= 0;
  }

  QueryMetrics metrics() {
    return new QueryMetrics(
        items,
        bytes,
        entries,
        0,
        0,
        System.nanoTime() - start,
        List.copyOf(usedIndexes),
        List.copyOf(potentialIndexes));
  }
}
