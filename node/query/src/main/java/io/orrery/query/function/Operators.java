package io.orrery.query.function;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.syntax.Operator;
import io.orrery.query.value.Atom;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** What operators make of values. An operand of the wrong type gives undefined. */
public final class Operators {
  private Operators() {}

  /** AND if FALSE is decisive, OR if TRUE is. It stops at the first operand that decides. */
  public static <T> Value junction(Atom decisive, List<T> operands, Function<T, Value> evaluate) {
    Value neutral = not(decisive);
    Value result = neutral;
    for (int i = 0; i < operands.size(); i++) {
      Value value = evaluate.apply(operands.get(i));
      if (value == decisive) {
        return decisive;
      }
      if (!neutral.equals(value)) {
        result = UNDEFINED;
      }
    }
    return result;
  }

  public static Value unary(Operator operator, Value operand) {
    if (operator == Operator.NOT) {
      return not(operand);
    }
    if (!(operand instanceof Num number)) {
      return UNDEFINED;
    }
    return switch (operator) {
      case NEGATE -> Num.of(-number.value());
      case COMPLEMENT -> Num.of(~int32(number.value()));
      default -> number;
    };
  }

  public static Value binary(Operator operator, Value left, Value right) {
    return switch (operator) {
      case MEMBER -> member(left, right);
      case EQUAL -> equal(left, right);
      case NOT_EQUAL -> not(equal(left, right));
      case LESS -> compare(left, right, order -> order < 0);
      case AT_MOST -> compare(left, right, order -> order <= 0);
      case GREATER -> compare(left, right, order -> order > 0);
      case AT_LEAST -> compare(left, right, order -> order >= 0);
      case CONCATENATE ->
          left instanceof Text first && right instanceof Text second
              ? new Text(first.value() + second.value())
              : UNDEFINED;
      default ->
          left instanceof Num x && right instanceof Num y
              ? Num.of(arithmetic(operator, x.value(), y.value()))
              : UNDEFINED;
    };
  }

  public static Value between(Value value, Value low, Value high) {
    Value above = binary(Operator.AT_LEAST, value, low);
    Value below = binary(Operator.AT_MOST, value, high);
    return above.isDefined() && below.isDefined()
        ? Atom.of(above == TRUE && below == TRUE)
        : UNDEFINED;
  }

  private static Value not(Value value) {
    return value == TRUE ? FALSE : value == FALSE ? TRUE : UNDEFINED;
  }

  /** Values of two types are unequal, which is what makes "!= null" useful. */
  private static Value equal(Value left, Value right) {
    return left.isDefined() && right.isDefined() ? Atom.of(left.equals(right)) : UNDEFINED;
  }

  private static Value compare(Value left, Value right, IntPredicate test) {
    boolean comparable =
        left.type() == right.type() && left.type().isPrimitive() && !isNaN(left) && !isNaN(right);
    return comparable ? Atom.of(test.test(Values.compare(left, right))) : UNDEFINED;
  }

  private static boolean isNaN(Value value) {
    return value instanceof Num number && Double.isNaN(number.value());
  }

  private static Value member(Value target, Value key) {
    if (key instanceof Text name) {
      return target.get(name.value());
    }
    return key instanceof Num index && index.isInteger() ? target.at(index.whole()) : UNDEFINED;
  }

  private static double arithmetic(Operator operator, double x, double y) {
    return switch (operator) {
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case REMAINDER -> x % y;
      case BIT_AND -> int32(x) & int32(y);
      case BIT_OR -> int32(x) | int32(y);
      case BIT_XOR -> int32(x) ^ int32(y);
      case SHIFT_LEFT -> int32(x) << int32(y);
      case SHIFT_RIGHT -> int32(x) >> int32(y);
      case SHIFT_RIGHT_UNSIGNED -> (double) Integer.toUnsignedLong(int32(x) >>> int32(y));
      default -> throw new IllegalArgumentException("not arithmetic: " + operator);
    };
  }

  /** Bitwise operators take the low 32 bits, as JavaScript's do. */
  private static int int32(double value) {
    return (int) (long) (value % 0x1p32);
  }
}
