package io.orrery.chaos.check;

import static java.util.Comparator.comparingLong;

import io.orrery.chaos.history.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one checker concluded.
 *
 * @param counterexample the few operations that show a violation, in order of time
 * @param culprit the one among them that should not have happened
 */
public record Finding(
    String checker,
    Verdict verdict,
    String explanation,
    List<Op> counterexample,
    @Nullable Op culprit) {

  public static Finding valid(String checker, String explanation) {
    return new Finding(checker, Verdict.VALID, explanation, List.of(), null);
  }

  public static Finding unknown(String checker, String explanation) {
    return new Finding(checker, Verdict.UNKNOWN, explanation, List.of(), null);
  }

  public static Finding invalid(
      String checker, String explanation, Op culprit, @Nullable Op... context) {
    List<Op> ops = new ArrayList<>(List.of(culprit));
    Arrays.stream(context).filter(Objects::nonNull).forEach(ops::add);
    List<Op> sorted = ops.stream().distinct().sorted(comparingLong(Op::start)).toList();
    return new Finding(checker, Verdict.INVALID, explanation, sorted, culprit);
  }

  /** Valid, unless there was nothing to check. */
  static Finding validIfAny(String checker, long count, String what) {
    return count == 0
        ? unknown(checker, "The history has no " + what + ".")
        : valid(checker, "Checked " + count + " " + what + ".");
  }
}
