package io.orrery.bench;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** The outcomes of a load's operations. Any thread may add to it. */
final class Tally {
  /** The longest that an operation may take. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Recorder latencies = new Recorder(3);
  private final LongAdder calls = new LongAdder();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  static IllegalStateException unanswered() {
    return new IllegalStateException(
        "An operation went unanswered for " + PATIENCE.toSeconds() + " s");
  }

  void note(long startedNanos, @Nullable Object value, @Nullable Throwable error) {
    if (error != null) {
      failure.compareAndSet(null, error);
      return;
    }
    calls.increment();
    latencies.recordValueWithCount(
        (System.nanoTime() - startedNanos) / 1000,
        value instanceof ClosedLoop.Several several ? several.count() : 1);
  }

  boolean hasFailure() {
    return failure.get() != null;
  }

  /** Throws the first failure, if there has been one. */
  void check() {
    Throwable error = failure.get();
    if (error != null) {
      throw new IllegalStateException(
          "An operation failed: " + Throwables.getRootCause(error).getMessage(), error);
    }
  }

  /** How many have ended, with one that stands for several counted once. */
  long calls() {
    return calls.sum();
  }

  /** The latencies, in microseconds, of the operations that ended since the last call. */
  Histogram takeLatencies() {
    return latencies.getIntervalHistogram();
  }
}
