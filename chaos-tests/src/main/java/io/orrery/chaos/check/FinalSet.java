package io.orrery.chaos.check;

import io.orrery.chaos.history.BadHistoryException;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Jepsen's set test: the last read has each acknowledged element once, and no stranger. */
final class FinalSet implements Checker {
  private static final String NAME = "set";

  @Override
  public Finding check(History history) {
    Map<Object, Op> adds = new HashMap<>();
    Op last = null;
    for (Op op : history.where(Op::byClient)) {
      if (op.is(Op.ADD) && op.possible()) {
        adds.put(op.argument(), op);
      } else if (op.is(Op.READ) && op.ok()) {
        last = op;
      } else if (!op.is(Op.ADD) && !op.is(Op.READ)) {
        throw new BadHistoryException("a set cannot " + op.describe() + "; try another model");
      }
    }
    if (last == null || !(last.result() instanceof List<?> elements)) {
      return Finding.unknown(NAME, "The history does not end with a read of the whole set.");
    }
    Set<Object> present = new HashSet<>();
    for (Object element : elements) {
      if (!adds.containsKey(element) || !present.add(element)) {
        String problem = adds.containsKey(element) ? " twice." : ", which was never added.";
        return Finding.invalid(
            NAME, "The set holds " + Op.show(element) + problem, last, adds.get(element));
      }
    }
    List<Op> acknowledged = history.where(op -> op.is(Op.ADD) && op.ok());
    for (Op add : acknowledged) {
      if (add.end() < last.start() && !present.contains(add.argument())) {
        String why = Op.show(add.argument()) + " was added, but the last read lacks it.";
        return Finding.invalid(NAME, why, last, add);
      }
    }
    return Finding.validIfAny(NAME, acknowledged.size(), "acknowledged elements");
  }
}
