package io.orrery.chaos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReconciliationTest {
  private static Verdict verdict(Script script) {
    return new Reconciliation(true).check(script.history()).verdict();
  }

  private static Script raced() {
    return new Script().append(0, "l", 1).append(1, "l", 2);
  }

  @Test
  void aWriteThatLostMustBeInTheConflictsFeed() {
    Map<String, Object> state = Map.of("l", List.of(2L));
    assertThat(verdict(raced().observe(Op.FINAL_READ, state))).isEqualTo(Verdict.INVALID);
    assertThat(verdict(raced().observe(Op.FINAL_READ, state).observe(Op.CONFLICTS, List.of(1L))))
        .isEqualTo(Verdict.VALID);
  }

  @Test
  void twoItemsMustNotShareAUniqueKey() {
    assertThat(verdict(raced().observe(Op.FINAL_READ, Map.of("s1~1", 1L, "s1~2", 2L))))
        .isEqualTo(Verdict.INVALID);
    assertThat(verdict(raced().observe(Op.FINAL_READ, Map.of("s1~1", 1L, "s2~2", 2L))))
        .isEqualTo(Verdict.VALID);
  }

  @Test
  void onlyItsOwnSessionIsSureToFindAnItem() {
    Script script = new Script().op(0, Op.ADD, "1", 1L, Outcome.OK, null).read(1, "1", null);
    assertThat(verdict(script.observe(Op.FINAL_READ, Map.of("1", 1L)))).isEqualTo(Verdict.VALID);
    assertThat(verdict(script.read(0, "1", null))).isEqualTo(Verdict.INVALID);
  }
}
