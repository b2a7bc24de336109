package io.orrery.query.function;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Functions of doubles, and of 64-bit integers. */
final class MathFunctions {
  private static final int MOST_DIGITS = 308;

  private MathFunctions() {}

  static void define(Functions functions) {
    Map<String, DoubleUnaryOperator> unary = new HashMap<>();
    unary.put("ABS", Math::abs);
    unary.put("ACOS", Math::acos);
    unary.put("ASIN", Math::asin);
    unary.put("ATAN", Math::atan);
    unary.put("CEILING", Math::ceil);
    unary.put("COS", Math::cos);
    unary.put("COT", x -> 1 / Math.tan(x));
    unary.put("DEGREES", Math::toDegrees);
    unary.put("EXP", Math::exp);
    unary.put("FLOOR", Math::floor);
    unary.put("LOG10", Math::log10);
    unary.put("RADIANS", Math::toRadians);
    unary.put("SIGN", Math::signum);
    unary.put("SIN", Math::sin);
    unary.put("SQRT", Math::sqrt);
    unary.put("SQUARE", x -> x * x);
    unary.put("TAN", Math::tan);
    unary.put("TRUNC", x -> x < 0 ? Math.ceil(x) : Math.floor(x));
    unary.forEach(
        (name, function) ->
            functions.add(name, "n", a -> Num.of(function.applyAsDouble(a.number(0)))));
    functions.add("ATN2", "nn", a -> Num.of(Math.atan2(a.number(0), a.number(1))));
    functions.add(
        "LOG",
        "n|n",
        a -> Num.of(Math.log(a.number(0)) / (a.size() > 1 ? Math.log(a.number(1)) : 1)));
    functions.add("NUMBERBIN", "n|n", a -> bin(a.number(0), a.size() > 1 ? a.number(1) : 1));
    functions.add("PI", "", a -> Num.of(Math.PI));
    functions.add("POWER", "nn", a -> Num.of(Math.pow(a.number(0), a.number(1))));
    functions.add("RAND", "", a -> Num.of(ThreadLocalRandom.current().nextDouble()));
    functions.add("ROUND", "n|i", a -> round(a.number(0), a.whole(1, 0)));

    integer(functions, "INTADD", (x, y) -> x + y);
    integer(functions, "INTSUB", (x, y) -> x - y);
    integer(functions, "INTMUL", (x, y) -> x * y);
    integer(functions, "INTBITAND", (x, y) -> x & y);
    integer(functions, "INTBITOR", (x, y) -> x | y);
    integer(functions, "INTBITXOR", (x, y) -> x ^ y);
    integer(functions, "INTBITLEFTSHIFT", (x, y) -> x << y);
    integer(functions, "INTBITRIGHTSHIFT", (x, y) -> x >> y);
    functions.add("INTBITNOT", "i", a -> Num.of(~a.whole(0)));
    functions.add(
        "INTDIV", "ii", a -> a.whole(1) == 0 ? UNDEFINED : Num.of(a.whole(0) / a.whole(1)));
    functions.add(
        "INTMOD", "ii", a -> a.whole(1) == 0 ? UNDEFINED : Num.of(a.whole(0) % a.whole(1)));
  }

  private static void integer(Functions functions, String name, LongBinaryOperator function) {
    functions.add(name, "ii", a -> Num.of(function.applyAsLong(a.whole(0), a.whole(1))));
  }

  /** In decimal, so that bins of 0.01 give 37.75 and not 37.750000000000004. */
  private static Value bin(double value, double size) {
    if (size == 0 || !Double.isFinite(value) || !Double.isFinite(size)) {
      return UNDEFINED;
    }
    BigDecimal step = BigDecimal.valueOf(size);
    return Num.of(
        BigDecimal.valueOf(value).divide(step, 0, RoundingMode.FLOOR).multiply(step).doubleValue());
  }

  private static Value round(double value, long digits) {
    if (!Double.isFinite(value)) {
      return Num.of(value);
    }
    int scale = (int) Math.max(-MOST_DIGITS, Math.min(MOST_DIGITS, digits));
    return Num.of(BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).doubleValue());
  }
}
