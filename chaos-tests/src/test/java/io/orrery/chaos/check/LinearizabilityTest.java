package io.orrery.chaos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
  private final Checker checker = new Linearizability(null);

  @Test
  void showsAStaleReadWithTheTwoWritesThatProveIt() {
    Script script = new Script().write(0, "x", 1).write(0, "y", 2).write(1, "x", 3);
    Finding finding = checker.check(script.read(2, "x", 1L).read(2, "x", 3L).history());

    assertThat(finding.verdict()).isEqualTo(Verdict.INVALID);
    assertThat(finding.counterexample())
        .extracting(Op::describe)
        .containsExactly("write x 1", "write x 3", "read x = 1");
  }

  @Test
  void showsAValueThatNobodyWroteAlone() {
    Finding finding = checker.check(new Script().write(0, "x", 1).read(1, "x", 9L).history());

    assertThat(finding.explanation()).endsWith("Nothing had written 9.");
    assertThat(finding.counterexample()).hasSize(1);
  }

  @Test
  void letsATimedOutWriteTakeEffectLateButOnlyOnce() {
    Script script = new Script().op(0, Op.WRITE, "x", 1L, Outcome.UNKNOWN, null);
    script.write(1, "x", 2).read(1, "x", 1L);
    assertThat(checker.check(script.history()).verdict()).isEqualTo(Verdict.VALID);

    script.write(1, "x", 3).read(1, "x", 1L);
    assertThat(checker.check(script.history()).verdict()).isEqualTo(Verdict.INVALID);
  }

  @Test
  void treatsARefusalAsARead() {
    Script script = new Script().write(0, "x", 1);
    script.op(0, Op.CAS, "x", List.of(1L, 2L), Outcome.REFUSED, null);

    assertThat(checker.check(script.history()).verdict()).isEqualTo(Verdict.INVALID);
  }

  @Test
  void saysUnknownWhenTheSearchOutgrowsItsBudget() {
    History history = simulate(new Random(1), 200, 1, 5, 100);

    assertThat(new Linearizability(null, 50).check(history).verdict()).isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void acceptsAHundredThousandOperationsOverAHundredKeys() {
    Finding finding = checker.check(simulate(new Random(2), 100_000, 100, 5, 1000));

    assertThat(finding.verdict()).isEqualTo(Verdict.VALID);
    assertThat(finding.explanation()).contains("100 keys");
  }

  @Test
  void agreesWithTryingEveryOrder() {
    Set<Verdict> met = EnumSet.noneOf(Verdict.class);
    for (int seed = 0; seed < 5000; seed++) {
      Random random = new Random(seed);
      List<Op> ops = new ArrayList<>();
      for (int index = 0; index < 7; index++) {
        long value = random.nextInt(3);
        int kind = random.nextInt(3);
        Outcome outcome =
            index == 0 || kind == 0 || random.nextInt(3) > 0
                ? Outcome.OK
                : kind == 2 && random.nextBoolean() ? Outcome.REFUSED : Outcome.UNKNOWN;
        Object argument =
            kind == 0 ? null : kind == 1 ? (Object) value : List.of(random.nextLong(3), value);
        String function = List.of(Op.READ, Op.WRITE, Op.CAS).get(kind);
        long start = random.nextInt(12);
        long end = start + random.nextInt(8);
        ops.add(new Op(index, function, "", "", argument, outcome, value, start, end, "", ""));
      }
      Verdict verdict = new Linearizability(0L).check(new History(ops, false)).verdict();

      assertThat(verdict)
          .as("seed %d", seed)
          .isEqualTo(someOrderFits(ops, 0L) ? Verdict.VALID : Verdict.INVALID);
      met.add(verdict);
    }
    assertThat(met).containsExactly(Verdict.VALID, Verdict.INVALID);
  }

  private static boolean someOrderFits(List<Op> left, Object state) {
    if (left.stream().allMatch(op -> op.outcome() == Outcome.UNKNOWN)) {
      return true;
    }
    for (Op op : left) {
      boolean refused = op.outcome() == Outcome.REFUSED;
      boolean fits =
          op.is(Op.READ)
              ? state.equals(op.result())
              : op.is(Op.WRITE) || state.equals(((List<?>) op.argument()).get(0)) != refused;
      List<Op> rest = new ArrayList<>(left);
      rest.remove(op);
      if (fits
          && rest.stream().noneMatch(other -> other.settled() < op.start())
          && someOrderFits(rest, op.isWrite() && !refused ? op.written() : state)) {
        return true;
      }
    }
    return false;
  }

  /** Runs real registers, stretching each operation by up to {@code overlap} others each way. */
  private static History simulate(Random random, int count, int keys, int values, int overlap) {
    Map<String, Long> registers = new HashMap<>();
    List<Op> ops = new ArrayList<>();
    for (long at = 0; at < count; at++) {
      String key = "k" + random.nextInt(keys);
      Long before = registers.get(key);
      Long value = random.nextLong(values);
      Long expected = random.nextLong(values);
      String function = List.of(Op.READ, Op.WRITE, Op.CAS).get(random.nextInt(3));
      boolean refused = function.equals(Op.CAS) && !Objects.equals(before, expected);
      if (!function.equals(Op.READ) && !refused) {
        registers.put(key, value);
      }
      ops.add(
          new Op(
              at,
              function,
              "",
              key,
              function.equals(Op.CAS) ? Arrays.asList(expected, value) : value,
              random.nextInt(100) == 0 ? Outcome.UNKNOWN : refused ? Outcome.REFUSED : Outcome.OK,
              before,
              at - random.nextInt(overlap / 4),
              at + random.nextInt(overlap / 4),
              "",
              ""));
    }
    return new History(ops, false);
  }
}
