package io.orrery.query.eval;

import io.orrery.query.function.Accumulator;
import io.orrery.query.value.Value;
import java.util.List;

/**
 * The rows that share a key, so far.
 *
 * @param values those of the GROUP BY expressions
 */
public record Group(List<Value> values, List<Accumulator> accumulators) {
  public long weight() {
    long weight = 64;
    for (int i = 0; i < values.size(); i++) {
      weight += values.get(i).weight();
    }
    for (int i = 0; i < accumulators.size(); i++) {
      weight += accumulators.get(i).weight();
    }
    return weight;
  }
}
