package io.orrery.chaos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import io.orrery.proto.api.ConsistencyLevel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each checker accepts a history at the edge of its promise, and rejects one just past it. */
class CheckersTest {
  private final Script script = new Script();
  private final Checker sessions = new SessionGuarantees();

  @Test
  void readYourWrites() {
    accepts(sessions, script.write(0, "x", 1).write(0, "x", 2).read(1, "x", 1L));
    rejects(sessions, script.read(0, "x", 1L), "Read your writes");
  }

  @Test
  void monotonicReads() {
    accepts(sessions, script.write(0, "x", 1).write(0, "x", 2).read(1, "x", 2L).read(2, "x", null));
    rejects(sessions, script.read(1, "x", 1L), "Monotonic reads");
  }

  @Test
  void monotonicWrites() {
    accepts(sessions, script.write(0, "x", 1).write(0, "y", 2).read(1, "x", null).read(1, "y", 2L));
    rejects(sessions, script.read(1, "x", null), "Monotonic writes");
  }

  @Test
  void writesFollowReads() {
    accepts(sessions, script.write(0, "x", 1).read(1, "x", 1L).write(1, "y", 2).read(2, "y", 2L));
    rejects(sessions, script.read(2, "x", null), "Writes follow reads");
  }

  @Test
  void aTimedOutWriteMayLandAfterALaterOne() {
    script.op(0, Op.WRITE, "x", 1L, Outcome.UNKNOWN, null);
    accepts(sessions, script.write(0, "x", 2).read(0, "x", 1L));
  }

  @Test
  void aSessionNeedNotSeeAWriteThatIsInTheConflictsFeed() {
    rejects(sessions, script.write(0, "x", 1).read(0, "x", null), "Read your writes");
    accepts(sessions, script.observe(Op.CONFLICTS, List.of(1L)));
  }

  @Test
  void stalenessInWrites() {
    Checker checker = new Staleness(2, Duration.ofSeconds(1));
    accepts(checker, script.write(0, "x", 1).write(0, "x", 2).write(0, "y", 3).read(1, "x", 1L));
    rejects(checker, script.write(0, "z", 4).read(1, "x", 1L), "3 writes behind, and K is 2");
  }

  @Test
  void stalenessInTime() {
    Checker checker = new Staleness(100, Duration.ofSeconds(1));
    accepts(checker, script.write(0, "x", 1).after(980).read(1, "x", null));
    rejects(checker, script.read(1, "x", null), "T is 1000.0 ms");
  }

  @Test
  void stalenessInTheWriteRegion() {
    Checker checker = new Staleness(100, Duration.ofSeconds(1));
    script.in("west").write(0, "x", 1).in("east").read(1, "x", null).in("west").write(0, "y", 2);
    accepts(checker, script);
    rejects(checker, script.read(1, "x", null).write(0, "y", 3), "The write region may not");
  }

  @Test
  void consistentPrefix() {
    script.write(0, "x", 1).write(1, "y", 2).write(0, "x", 3);
    accepts(new ConsistentPrefix(), script.observe(Op.READ_ALL, Map.of("x", 1L)));
    rejects(new ConsistentPrefix(), script.observe(Op.READ_ALL, Map.of("x", 3L)), "skips write y");
  }

  @Test
  void aWriteThatAFailoverMayHaveLostIsNoGapWhileTheFeedIsUnread() {
    script.write(0, "x", 1).write(1, "y", 2).write(0, "x", 3).observe(Op.READ_ALL, Map.of("x", 3L));
    List<Op> ops = new ArrayList<>(script.history().ops());
    ops.add(
        new Op(
            Op.TESTER,
            Op.UNPLANNED_FAILOVER,
            "",
            "",
            null,
            Outcome.OK,
            null,
            0,
            ops.get(1).end(),
            "east",
            ""));
    assertThat(new ConsistentPrefix().check(new History(ops, true)).verdict())
        .isEqualTo(Verdict.INVALID);

    ops.addAll(
        new Script().op(Op.TESTER, Op.RECOVER, "", null, Outcome.FAILED, null).history().ops());
    assertThat(new ConsistentPrefix().check(new History(ops, true)).verdict())
        .isEqualTo(Verdict.VALID);
  }

  @Test
  void aValueFromNowhere() {
    accepts(new WrittenValues(), script.write(0, "x", 1).read(1, "x", 1L));
    rejects(new WrittenValues(), script.read(1, "y", 1L), "nobody wrote");
  }

  @Test
  void aRefusedWriteThatTookEffect() {
    script.op(0, Op.ADD, "1", 1L, Outcome.REFUSED, null).observe(Op.FINAL_READ, Map.of("1", 1L));
    rejects(new WrittenValues(), script, "had not been written");
  }

  @Test
  void aLostWriteNeedsTheConflictsFeedAndAnUnplannedFailover() {
    Checker checker = new Durability(2);
    script.in("west").write(0, "x", 1).write(0, "x", 2).write(0, "y", 3);
    script.in("east").observe(Op.FINAL_READ, Map.of("x", 1L));
    rejects(checker, script, "2 acknowledged writes are in neither");
    rejects(checker, script.observe(Op.CONFLICTS, List.of(2L, 3L)), "no unplanned failover");
    accepts(checker, script.observe(Op.UNPLANNED_FAILOVER, null));
    rejects(new Durability(1), script, "at most 1");
    rejects(new Durability(0), script, "at most 0");
  }

  @Test
  void anElementLostFromTheMiddleOfAList() {
    script.append(0, "x", 1).append(0, "x", 2).append(0, "x", 3);
    script.observe(Op.FINAL_READ, Map.of("x", List.of(1L, 3L)));
    rejects(new Durability(0), script, "append x 2");
  }

  @Test
  void regionsThatEndDifferently() {
    accepts(new Convergence(), script.in("west").observe(Op.FINAL_READ, Map.of("x", 1L)));
    script.in("east").observe(Op.FINAL_READ, Map.of());
    rejects(new Convergence(), script, "x is 1 in west but nil in east");
  }

  @Test
  void replicasThatEndDifferently() {
    script.observe(Op.DIGESTS, Map.of("west-1", "aa", "west-2", "ab"));
    rejects(new Convergence(), script, "digests differ");
  }

  @Test
  void aReplicaThatStaysBehind() {
    script.op(Op.TESTER, Op.DIGESTS, "", null, Outcome.FAILED, null);
    rejects(new Convergence(), script, "Not every replica");
  }

  @Test
  void aClusterThatDoesNotRecover() {
    script.op(Op.TESTER, Op.RECOVER, "", null, Outcome.FAILED, null);
    rejects(new Convergence(), script, "did not recover");
  }

  @Test
  void listsThatFork() {
    accepts(new ListOrder(), script.append(0, "x", 1).append(0, "x", 2).read(1, "x", List.of(1L)));
    rejects(new ListOrder(), script.read(1, "x", List.of(2L)), "disagree");
  }

  @Test
  void anElementAppendedTwice() {
    rejects(new ListOrder(), script.append(0, "x", 1).read(1, "x", List.of(1L, 1L)), "twice");
  }

  @Test
  void elementsOutOfOrder() {
    script.append(0, "x", 1).append(1, "x", 2).read(1, "x", List.of(2L, 1L));
    rejects(new ListOrder(), script, "holds 1 after");
  }

  @Test
  void aStaleListIsACycle() {
    Checker checker = new StrictSerializability();
    accepts(checker, script.append(0, "x", 1).append(0, "x", 2).read(1, "x", List.of(1L, 2L)));
    rejects(checker, script.read(2, "x", List.of(1L)), "did not see (append x 2), which finished");
  }

  @Test
  void aSetThatLacksAnElement() {
    script.op(0, Op.ADD, "", 1L, Outcome.OK, null).op(0, Op.ADD, "", 2L, Outcome.UNKNOWN, null);
    accepts(new FinalSet(), script.read(0, "", List.of(1L)));
    rejects(new FinalSet(), script.read(0, "", List.of(2L)), "lacks it");
  }

  @Test
  void eachLevelHoldsAHistoryToItsOwnPromise() {
    script.write(0, "x", 1).read(0, "x", null).observe(Op.FINAL_READ, Map.of("x", 1L));

    assertThat(verdict(ConsistencyLevel.STRONG)).isEqualTo(Verdict.INVALID);
    assertThat(verdict(ConsistencyLevel.BOUNDED_STALENESS)).isEqualTo(Verdict.VALID);
    assertThat(verdict(ConsistencyLevel.SESSION)).isEqualTo(Verdict.INVALID);
    assertThat(verdict(ConsistencyLevel.EVENTUAL)).isEqualTo(Verdict.VALID);
  }

  @Test
  void anEmptyHistoryProvesNothing() {
    assertThat(verdict(ConsistencyLevel.EVENTUAL)).isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void aRunNeedsSuccessesAndEveryFaultSeen() {
    Checker coverage = new Coverage(List.of("kill"));
    script.op(Op.NEMESIS, "kill", "", "west-1", Outcome.OK, null);
    script.op(Op.NEMESIS, "pause", "", "west-1", Outcome.UNKNOWN, null);
    for (long value = 0; value < 20; value++) {
      assertThat(coverage.check(script.history()).verdict()).isEqualTo(Verdict.UNKNOWN);
      script.write(0, "x", value).read(0, "x", value);
    }

    accepts(coverage, script);
    assertThat(new Coverage(List.of("kill", "pause")).check(script.history()).explanation())
        .isEqualTo("No effect was seen of pause.");
  }

  private Verdict verdict(ConsistencyLevel level) {
    return Verdict.of(new Promise(level, 5, Duration.ofSeconds(1)).check(script.history()));
  }

  static void accepts(Checker checker, Script script) {
    Finding finding = checker.check(script.history());
    assertThat(finding.verdict()).as(finding.explanation()).isEqualTo(Verdict.VALID);
  }

  static void rejects(Checker checker, Script script, String reason) {
    Finding finding = checker.check(script.history());
    assertThat(finding.verdict()).as(finding.explanation()).isEqualTo(Verdict.INVALID);
    assertThat(finding.explanation()).contains(reason);
    assertThat(finding.counterexample()).contains(finding.culprit()).hasSizeLessThan(7);
  }
}
