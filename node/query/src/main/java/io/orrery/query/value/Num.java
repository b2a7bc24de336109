package io.orrery.query.value;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A number. It compares as a double, but a 64-bit integer also keeps its digits.
 *
 * @param whole the exact value if {@code isInteger}, and otherwise the value truncated
 */
public record Num(double value, long whole, boolean isInteger) implements Value {
  public static Num of(long value) {
    return new Num((double) value, value, true);
  }

  public static Num of(double value) {
    // Adding zero turns -0 into 0.
    return new Num(
        value + 0.0, (long) value, value == Math.rint(value) && Math.abs(value) < 0x1p63);
  }

  /** Takes a decimal number that is known to be well formed. */
  public static Num parse(String text) {
    Long whole = Longs.tryParse(text);
    return whole != null ? of(whole.longValue()) : of(NumberInput.parseDouble(text, true));
  }

  @Override
  public Type type() {
    return Type.NUMBER;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Num number && Double.compare(value, number.value) == 0;
  }

  @Override
  public int hashCode() {
    return Double.hashCode(value);
  }

  @Override
  public String toString() {
    if (isInteger) {
      return Long.toString(whole);
    }
    String shortest = NumberOutput.toString(value, true);
    boolean plain = shortest.contains("E") && Math.abs(value) >= 1e-6 && Math.abs(value) < 1e21;
    return plain ? new BigDecimal(shortest).stripTrailingZeros().toPlainString() : shortest;
  }
}
