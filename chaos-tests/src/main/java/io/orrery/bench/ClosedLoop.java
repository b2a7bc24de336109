package io.orrery.bench;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a fixed number of operations in flight: each that ends starts the next. The first failure
 * stops the load, because figures from a run that failed would mislead.
 */
final class ClosedLoop {
  /** What an operation yields in order to count as several, or as none. */
  record Several(int count) {}

  interface Source extends AutoCloseable {
    /** Starts an operation, or returns null when there are no more. */
    @Nullable CompletableFuture<?> next(int lane);

    @Override
    default void close() {}

    /** The same operations, from a source that owns their driver. */
    default Source closing(Driver driver) {
      Source operations = this;
      return new Source() {
        @Override
        public @Nullable CompletableFuture<?> next(int lane) {
          return operations.next(lane);
        }

        @Override
        public void close() {
          driver.close();
        }
      };
    }
  }

  private final Source source;
  private final CountDownLatch lanes;
  private final Tally tally = new Tally();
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
    tally.check();
    return ended;
  }

  /** The first operation may start a script engine or a processor, however short the warm-up. */
  void awaitFirst() throws InterruptedException {
    if (!first.await(Tally.PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
      throw Tally.unanswered();
    }
  }

  Histogram takeLatencies() {
    return tally.takeLatencies();
  }

  long calls() {
    return tally.calls();
  }

  void stop() throws InterruptedException {
    stopping = true;
    if (!runFor(Tally.PATIENCE)) {
      throw Tally.unanswered();
    }
  }

  private void issue(int lane) {
    while (true) {
      long started = System.nanoTime();
      CompletableFuture<?> operation = stopping || tally.hasFailure() ? null : source.next(lane);
      if (operation == null) {
        lanes.countDown();
        return;
      }
      CompletableFuture<?> noted =
          operation.handle(
              (value, error) -> {
                tally.note(started, value, error);
                first.countDown();
                return true;
              });
      // Looping over what is already done keeps the stack from growing.
      if (!noted.isDone()) {
        noted.thenRun(() -> issue(lane));
        return;
      }
    }
  }
}
