package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;

/**
 * Until when a leader may serve each kind of read without asking anyone. It is immutable, so any
 * thread may use it.
 *
 * @param writing whether this is the write region's leader
 * @param globalLsn a Strong read that saw nothing above this LSN need not wait
 */
public record ReadWindow(
    long leaderUntil, long boundedUntil, long strongUntil, boolean writing, long globalLsn) {
  public static final ReadWindow CLOSED = new ReadWindow(0, 0, 0, false, 0);

  public boolean admits(ConsistencyLevel level, boolean writerOnly, long now) {
    long until =
        switch (level) {
          case STRONG -> strongUntil;
          case BOUNDED_STALENESS -> boundedUntil;
          default -> leaderUntil;
        };
    return now < until && (writing || !writerOnly);
  }
}
