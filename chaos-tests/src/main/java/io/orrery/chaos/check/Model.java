package io.orrery.chaos.check;

import io.orrery.chaos.history.BadHistoryException;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One key's sequential behaviour: a register with compare-and-set, whose text may be appended to.
 * All the states that no operation of the history could recognize count as one, which spares the
 * search from telling them apart.
 */
final class Model {
  /** The states that are not values. */
  enum Special {
    UNSET,
    UNSEEN
  }

  private final Set<Object> seen = new HashSet<>();
  private final NavigableSet<String> seenText = new TreeSet<>();

  Model(List<Op> ops) {
    for (Op op : ops) {
      if (op.is(Op.READ) || op.is(Op.CAS)) {
        Object state = state(op.is(Op.READ) ? op.result() : expected(op));
        seen.add(state);
        if (state instanceof String text) {
          seenText.add(text);
        }
      } else if (!op.isWrite() || (op.is(Op.APPEND) && !(op.argument() instanceof String))) {
        throw new BadHistoryException("a register cannot " + op.describe() + "; try another model");
      }
    }
  }

  static Object state(@Nullable Object value) {
    return value == null ? Special.UNSET : value;
  }

  static boolean changesNothing(Op op) {
    return op.is(Op.READ) || op.outcome() == Outcome.REFUSED;
  }

  /** The state after the operation, or null if it cannot happen in this state. */
  @Nullable Object step(Object state, Op op) {
    if (op.is(Op.READ)) {
      return state.equals(state(op.result())) ? state : null;
    }
    if (op.is(Op.CAS)) {
      boolean matches = state.equals(state(expected(op)));
      if (op.outcome() == Outcome.REFUSED) {
        return matches ? null : state;
      }
      return matches ? reduce(op.written()) : null;
    }
    if (op.is(Op.APPEND) && state != Special.UNSET) {
      return state instanceof String text ? reduce(text + op.argument()) : Special.UNSEEN;
    }
    return reduce(op.argument());
  }

  /** Equal for operations that do the same in every state. */
  List<Object> effect(Op op) {
    return List.of(
        op.function(),
        op.is(Op.CAS) ? state(expected(op)) : "",
        op.is(Op.APPEND) ? state(op.argument()) : reduce(op.written()));
  }

  private Object reduce(@Nullable Object value) {
    if (value instanceof String text) {
      // Appends may yet turn a prefix into something that was seen.
      String next = seenText.ceiling(text);
      return next != null && next.startsWith(text) ? text : Special.UNSEEN;
    }
    return seen.contains(state(value)) ? state(value) : Special.UNSEEN;
  }

  static @Nullable Object expected(Op cas) {
    if (cas.argument() instanceof List<?> pair && pair.size() == 2) {
      return pair.get(0);
    }
    throw new BadHistoryException(
        "a cas takes [expected new], not " + Objects.toString(cas.argument(), "nil"));
  }
}
