package io.orrery.query.eval;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.query.QueryLimits;
import io.orrery.query.value.Value;

/** The values that a query's names stand for at the moment. One thread uses it. */
public final class Frame {
  static final int ITEM = 0;
  private static final int STEPS_PER_CHECK = 256;

  final Value[] slots;
  private final Runnable checkCancelled;
  private long steps;
  private long busySince;

  Frame(int size, Runnable checkCancelled) {
    slots = new Value[size];
    this.checkCancelled = checkCancelled;
  }

  public Frame at(Value item) {
    slots[ITEM] = item;
    steps = 0;
    return this;
  }

  /** Called for each element that a join visits, since joins multiply. */
  void step() {
    if (++steps % STEPS_PER_CHECK != 0) {
      return;
    }
    checkCancelled.run();
    if (steps == STEPS_PER_CHECK) {
      busySince = System.nanoTime();
    } else if (System.nanoTime() - busySince > QueryLimits.ITEM_TIME.toNanos()) {
      throw badRequest(
          "The query's joins and subqueries took more than "
              + QueryLimits.ITEM_TIME.toSeconds()
              + " seconds for one item.");
    }
  }
}
