package io.orrery.deploy.demo;

import io.orrery.client.Container;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An application that keeps creating items, and notes which were acknowledged. */
final class Writers {
  private static final int IN_FLIGHT = 16;

  private final Container container;
  private final String series;
  private final AtomicInteger next = new AtomicInteger();
  private final List<Reading> acknowledged = new ArrayList<>();
  private int running = IN_FLIGHT;
  private boolean stopping;
  private @Nullable Throwable failure;
  private long lastNanos = System.nanoTime();
  private long longestGapNanos;

  private Writers(Container container, String series) {
    this.container = container;
    this.series = series;
  }

  static Writers start(Container container, String series) {
    Writers writers = new Writers(container, series);
    for (int i = 0; i < IN_FLIGHT; i++) {
      writers.write();
    }
    return writers;
  }

  /** Waits for some more writes. The client's timeout bounds the wait. */
  synchronized void awaitMore(int writes) throws InterruptedException {
    int target = acknowledged.size() + writes;
    while (failure == null && acknowledged.size() < target) {
      wait();
    }
    check();
  }

  /** Returns every write that was acknowledged; throws if any failed. */
  synchronized List<Reading> stop() throws InterruptedException {
    stopping = true;
    while (running > 0) {
      wait();
    }
    check();
    return List.copyOf(acknowledged);
  }

  /** The longest time in which no write was acknowledged. */
  synchronized Duration longestPause() {
    return Duration.ofNanos(longestGapNanos);
  }

  private void write() {
    Reading reading = Reading.numbered(series, next.getAndIncrement());
    container
        .create(reading)
        .executeAsync()
        .whenComplete(
            (response, error) -> {
              if (note(reading, error)) {
                write();
              }
            });
  }

  private synchronized boolean note(Reading reading, @Nullable Throwable error) {
    if (error == null) {
      acknowledged.add(reading);
      long now = System.nanoTime();
      longestGapNanos = Math.max(longestGapNanos, now - lastNanos);
      lastNanos = now;
    } else if (failure == null) {
      failure = error;
    }
    boolean goOn = !stopping && failure == null;
    running -= goOn ? 0 : 1;
    notifyAll();
    return goOn;
  }

  private void check() {
    if (failure != null) {
      throw new IllegalStateException("A write failed: " + failure.getMessage(), failure);
    }
  }
}
