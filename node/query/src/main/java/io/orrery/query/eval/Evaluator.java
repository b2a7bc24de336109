package io.orrery.query.eval;

import io.orrery.query.value.Value;

/** A compiled expression. */
public interface Evaluator {
  Value evaluate(Frame frame);

  /** One that needs no frame. */
  record Constant(Value value) implements Evaluator {
    @Override
    public Value evaluate(Frame frame) {
      return value;
    }
  }
}
