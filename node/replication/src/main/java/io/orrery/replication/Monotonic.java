package io.orrery.replication;

import java.util.concurrent.TimeUnit;

/** The clock that leases and timeouts run on. */
public final class Monotonic {
  /** Far enough back that zero, meaning never, is older than any interval. */
  private static final long ORIGIN = System.nanoTime() - TimeUnit.DAYS.toNanos(1000);

  private Monotonic() {}

  /** Nanoseconds, always positive. */
  public static long now() {
    return System.nanoTime() - ORIGIN;
  }
}
