package io.orrery.bench;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a fixed number of operations in flight: each that ends starts the next. The first failure
 * stops the load, because figures from a run that failed would mislead.
 */
final class ClosedLoop {
  private static final Duration DRAIN = Duration.ofSeconds(60);

  interface Source {
    /** Starts an operation, or returns null when there are no more. */
    @Nullable CompletableFuture<?> next(int lane);
  }

  private final Source source;
  private final CountDownLatch lanes;
  private final Recorder latencies = new Recorder(3);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile boolean stopping;

  private ClosedLoop(int concurrency, Source source) {
    this.source = source;
    this.lanes = new CountDownLatch(concurrency);
  }

  static ClosedLoop start(int concurrency, Source source) {
    ClosedLoop loop = new ClosedLoop(concurrency, source);
    for (int lane = 0; lane < concurrency; lane++) {
      loop.issue(lane);
    }
    return loop;
  }

  /** Lets the load run, and returns whether it ended by itself first. */
  boolean runFor(Duration time) throws InterruptedException {
    boolean ended = lanes.await(time.toNanos(), TimeUnit.NANOSECONDS);
    Throwable first = failure.get();
    if (first != null) {
      throw new IllegalStateException(
          "An operation failed: " + Throwables.getRootCause(first).getMessage(), first);
    }
    return ended;
  }

  /** The latencies, in microseconds, of the operations that ended since the last call. */
  Histogram takeLatencies() {
    return latencies.getIntervalHistogram();
  }

  void stop() throws InterruptedException {
    stopping = true;
    if (!runFor(DRAIN)) {
      throw new IllegalStateException(
          "An operation went unanswered for " + DRAIN.toSeconds() + " s");
    }
  }

  private void issue(int lane) {
    while (true) {
      long started = System.nanoTime();
      CompletableFuture<?> operation = stopping ? null : source.next(lane);
      if (operation == null) {
        lanes.countDown();
        return;
      }
      CompletableFuture<?> noted = operation.handle((value, error) -> note(started, error));
      // Looping over what is already done keeps the stack from growing.
      if (!noted.isDone()) {
        noted.thenRun(() -> issue(lane));
        return;
      }
    }
  }

  private boolean note(long startedNanos, @Nullable Throwable error) {
    if (error != null) {
      failure.compareAndSet(null, error);
      stopping = true;
      return false;
    }
    latencies.recordValue((System.nanoTime() - startedNanos) / 1000);
    return true;
  }
}
