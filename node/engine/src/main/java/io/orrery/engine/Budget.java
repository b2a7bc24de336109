package io.orrery.engine;

/**
 * One region's request units per second, as one node sees them. It holds up to a second's worth. A
 * request is let in while some are left and pays afterwards, so the last may leave a debt.
 */
final class Budget {
  /** Other nodes are told at once when this part of a second's worth has been spent. */
  private static final double URGENT = 0.05;

  private final Runnable tellOthers;
  private double perSecond;
  private double left;
  private double untold;
  private long countedAt;

  Budget(double perSecond, long now, Runnable tellOthers) {
    this.perSecond = perSecond;
    this.tellOthers = tellOthers;
    left = perSecond;
    countedAt = now;
  }

  synchronized double perSecond() {
    return perSecond;
  }

  synchronized void setPerSecond(double units) {
    perSecond = units;
  }

  /** Zero if a request may go ahead, or else how long until one may. */
  synchronized int waitMillis(long now) {
    refill(now);
    return left > 0 ? 0 : (int) Math.min(Integer.MAX_VALUE, 1 + -left * 1000 / perSecond);
  }

  void spend(double units, long now) {
    boolean urgent;
    synchronized (this) {
      spentElsewhere(units, now);
      untold += units;
      urgent = untold >= URGENT * perSecond;
    }
    if (urgent) {
      tellOthers.run();
    }
  }

  synchronized void spentElsewhere(double units, long now) {
    refill(now);
    left -= units;
  }

  synchronized double takeUntold() {
    double units = untold;
    untold = 0;
    return units;
  }

  private void refill(long now) {
    left = Math.min(perSecond, left + perSecond * Math.max(0, now - countedAt) / 1e9);
    countedAt = Math.max(countedAt, now);
  }
}
