package io.orrery.protocol;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** When the writer made its recent commits, which is how lag is measured in time. */
final class CommitTimes {
  private static final long GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final int MAX_MARKS = 4096;

  /** Each time holds from its LSN up to the next mark. */
  private final TreeMap<Long, Long> marks = new TreeMap<>();

  private long lastMarkedAt;

  /** Commits from before this leader count as made when it took over. */
  CommitTimes(long now) {
    marks.put(0L, now);
  }

  void mark(long lsn, long now) {
    if (now - lastMarkedAt < GRAIN_NANOS) {
      return;
    }
    lastMarkedAt = now;
    marks.put(lsn, now);
    if (marks.size() > MAX_MARKS) {
      thin();
    }
  }

  /** No commit after this LSN is older than the time returned. */
  long oldestAfter(long lsn) {
    Map.Entry<Long, Long> mark = marks.floorEntry(lsn + 1);
    return requireNonNull(mark == null ? marks.firstEntry() : mark).getValue();
  }

  void forgetThrough(long lsn) {
    Long needed = marks.floorKey(lsn + 1);
    if (needed != null) {
      marks.headMap(needed).clear();
    }
  }

  // Merging two marks makes the later commits look older, which errs on the safe side. The newest
  // half keeps its grain, since the regions that writes wait for are there.
  private void thin() {
    Iterator<Long> lsns = marks.keySet().iterator();
    for (int i = 0; i < MAX_MARKS / 4; i++) {
      lsns.next();
      lsns.next();
      lsns.remove();
    }
  }
}
