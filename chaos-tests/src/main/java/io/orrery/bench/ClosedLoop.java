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

  /** What an operation yields in order to count as several, or as none. */
  record Several(int count) {}

  interface Source extends AutoCloseable {
    /** Starts an operation, or returns null when there are no more. */
    @Nullable CompletableFuture<?> next(int lane);

    @Override
    default void close() {}
  }

  private final Source source;
  private final CountDownLatch lanes;
  private final Recorder latencies = new Recorder(3);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final CountDownLatch first = new CountDownLatch(1);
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
    Throwable error = failure.get();
    if (error != null) {
      throw new IllegalStateException(
          "An operation failed: " + Throwables.getRootCause(error).getMessage(), error);
    }
    return ended;
  }

  /** The first operation may start a script engine or a processor, however short the warm-up. */
  void awaitFirst() throws InterruptedException {
    if (!first.await(DRAIN.toNanos(), TimeUnit.NANOSECONDS)) {
      throw new IllegalStateException("No operation ended in " + DRAIN.toSeconds() + " s");
    }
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
      CompletableFuture<?> noted = operation.handle((value, error) -> note(started, value, error));
      // Looping over what is already done keeps the stack from growing.
      if (!noted.isDone()) {
        noted.thenRun(() -> issue(lane));
        return;
      }
    }
  }

  private boolean note(long startedNanos, @Nullable Object value, @Nullable Throwable error) {
    first.countDown();
    if (error != null) {
      failure.compareAndSet(null, error);
      stopping = true;
      return false;
    }
    latencies.recordValueWithCount(
        (System.nanoTime() - startedNanos) / 1000,
        value instanceof Several several ? several.count() : 1);
    return true;
  }
}
