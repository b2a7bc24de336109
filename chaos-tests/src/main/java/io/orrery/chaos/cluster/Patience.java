package io.orrery.chaos.cluster;

import io.orrery.client.OrreryException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Waits for something in a cluster that may be refusing to answer. */
public final class Patience {
  private static final long POLL_MILLIS = 100;

  /** Says what is still in the way, or nothing. */
  public interface Obstacle {
    Optional<String> find() throws InterruptedException;
  }

  private Patience() {}

  /** Returns nothing once the way is clear, or what was still in it at the limit. */
  public static Optional<String> await(Duration limit, Obstacle obstacle)
      throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      Optional<String> found;
      try {
        found = obstacle.find();
      } catch (OrreryException e) {
        found = Optional.of(String.valueOf(e.getMessage()));
      }
      if (found.isEmpty() || System.nanoTime() - deadline >= 0) {
        return found;
      }
      TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
    }
  }
}
