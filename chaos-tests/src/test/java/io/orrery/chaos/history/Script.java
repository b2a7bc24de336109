package io.orrery.chaos.history;

import java.util.ArrayList;
import java.util.List;

/** Builds a history in which each operation follows the last, 10 ms apart. */
public final class Script {
  private static final long STEP = 10_000_000;

  private final List<Op> ops = new ArrayList<>();
  private long now;
  private String region = "";

  public Script write(long process, String key, long value) {
    return op(process, Op.WRITE, key, value, Outcome.OK, null);
  }

  public Script append(long process, String key, long value) {
    return op(process, Op.APPEND, key, value, Outcome.OK, null);
  }

  public Script read(long process, String key, Object value) {
    return op(process, Op.READ, key, null, Outcome.OK, value);
  }

  public Script observe(String function, Object result) {
    return op(function.equals(Op.READ_ALL) ? 9 : Op.TESTER, function, "", null, Outcome.OK, result);
  }

  public Script op(
      long process, String function, String key, Object argument, Outcome outcome, Object result) {
    ops.add(
        new Op(process, function, "", key, argument, outcome, result, now, now + STEP, region, ""));
    now += 2 * STEP;
    return this;
  }

  /** The region that answers from here on. */
  public Script in(String name) {
    region = name;
    return this;
  }

  public Script after(long millis) {
    now += millis * 1_000_000;
    return this;
  }

  public History history() {
    return new History(ops, true);
  }
}
