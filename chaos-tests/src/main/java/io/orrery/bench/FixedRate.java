package io.orrery.bench;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * Starts operations on a timetable, and times each from when it was due. A stall therefore counts
 * against every operation that it kept waiting, and not only those in flight.
 */
final class FixedRate {
  private FixedRate() {}

  /** Returns the latencies, in microseconds, once every operation that fell due has ended. */
  static Histogram run(ClosedLoop.Source source, int lanes, double perSecond, Duration time)
      throws InterruptedException {
    BlockingQueue<Integer> idle = new ArrayBlockingQueue<>(lanes);
    for (int lane = 0; lane < lanes; lane++) {
      idle.add(lane);
    }
    Tally tally = new Tally();
    long count = Math.max(1, Math.round(perSecond * time.toNanos() / 1e9));
    long started = System.nanoTime();
    for (long index = 0; index < count; index++) {
      long due = started + Math.round(index * 1e9 / perSecond);
      for (long early; (early = due - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(early);
      }
      int lane = take(idle);
      tally.check();
      Objects.requireNonNull(source.next(lane))
          .whenComplete(
              (value, error) -> {
                tally.note(due, value, error);
                idle.add(lane);
              });
    }
    for (int lane = 0; lane < lanes; lane++) {
      take(idle);
    }
    tally.check();
    return tally.takeLatencies();
  }

  private static int take(BlockingQueue<Integer> idle) throws InterruptedException {
    Integer lane = idle.poll(Tally.PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    if (lane == null) {
      throw Tally.unanswered();
    }
    return lane;
  }
}
