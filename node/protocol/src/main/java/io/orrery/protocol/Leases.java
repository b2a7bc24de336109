package io.orrery.protocol;

/** The allowance for clocks that run at different rates. */
public final class Leases {
  private Leases() {}

  /**
   * How long to wait on one clock for a lease to have surely ended on another, up to 10% slower.
   */
  public static long outlasting(long nanos) {
    return nanos + nanos / 9;
  }

  /** How long to rely on a lease so that it has surely not ended on a clock up to 10% faster. */
  static long within(long nanos) {
    return nanos - nanos / 10;
  }
}
