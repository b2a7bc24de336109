package io.orrery.chaos.check;

import static io.orrery.chaos.check.CheckersTest.accepts;
import static io.orrery.chaos.check.CheckersTest.rejects;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import io.orrery.chaos.store.Transfer;
import io.orrery.proto.api.ConsistencyLevel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The checkers of transactions and of the change feed, each with histories known to be bad. */
class BankAndFeedTest {
  private static final Checker STRICT = new FeedOrder(false);
  private static final Checker LENIENT = new FeedOrder(true);

  private final Script script = new Script();

  @Test
  void halfATransferShowsInASnapshot() {
    script.op(0, Op.BALANCES, "", null, Outcome.OK, List.of(-5L, 5L));
    accepts(new BankTotals(), script.observe(Op.FINAL_READ, Map.of()));
    script.op(0, Op.BALANCES, "", null, Outcome.OK, List.of(-8L, 5L));
    rejects(new BankTotals(), script, "sum to -3");
  }

  @Test
  void aTransferAppliedTwiceKeepsTheTotalButNotTheReceipts() {
    script.op(0, Op.BALANCES, "", null, Outcome.OK, List.of(-5L, 5L));
    accepts(new BankTotals(), script.observe(Op.FINAL_READ, afterTransfer(1)));
    rejects(new BankTotals(), script.observe(Op.FINAL_READ, afterTransfer(2)), "the receipts");
  }

  @Test
  void emptyAccountsProveNothing() {
    script.op(0, Op.BALANCES, "", null, Outcome.OK, List.of(0L, 0L));
    assertThat(new BankTotals().check(script.observe(Op.FINAL_READ, Map.of()).history()).verdict())
        .isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void aTransferIsThereIfItWasAcknowledgedAndOnlyIfItWasNotRefused() {
    assertThat(bankVerdict(Outcome.OK, afterTransfer(1))).isEqualTo(Verdict.VALID);
    assertThat(bankVerdict(Outcome.OK, Map.of())).isEqualTo(Verdict.INVALID);
    assertThat(bankVerdict(Outcome.REFUSED, afterTransfer(1))).isEqualTo(Verdict.INVALID);
  }

  @Test
  void aConsumerGetsEachWriteOnceAndInOrder() {
    accepts(STRICT, consumed(1L, 2L, 3L));
    rejects(STRICT, consumed(1L, 3L), "never got write x 2");
    rejects(STRICT, consumed(2L, 1L, 3L), "after the later");
    rejects(STRICT, consumed(1L, 2L, 2L, 3L), "twice");
    rejects(STRICT, consumed(1L, 2L, 9L, 3L), "had not been written");
  }

  @Test
  void onlyALevelThatMayLoseWritesExcusesThoseInTheConflictsFeed() {
    rejects(LENIENT, consumed(1L, 3L), "never got");
    accepts(LENIENT, consumed(1L, 3L).observe(Op.CONFLICTS, List.of(2L)));
    accepts(LENIENT, consumed(1L, 2L, 2L, 3L).observe(Op.CONFLICTS, List.of(2L)));
    rejects(STRICT, consumed(1L, 2L, 2L, 3L).observe(Op.CONFLICTS, List.of(2L)), "twice");
  }

  @Test
  void consumersAgreeOnAWriteWhoseOutcomeIsUnknown() {
    Script history = consumed(1L, 2L, 3L).op(0, Op.WRITE, "x", 4L, Outcome.UNKNOWN, null);
    page(history.write(0, "x", 5), 0, 4L, 5L);
    accepts(STRICT, history);
    rejects(STRICT, page(history, 1, 3L, 5L), "where consumer 0 got write x 4");
  }

  @Test
  void aConsumerMustReachTheEnd() {
    page(page(script, 0).write(0, "x", 1), 0, 1L);
    assertThat(STRICT.check(script.history()).verdict()).isEqualTo(Verdict.UNKNOWN);
    script.op(Op.TESTER, Op.DRAINED, "", 0L, Outcome.FAILED, null);
    rejects(STRICT, script, "did not reach the end");
  }

  private static Script consumed(Long... values) {
    Script history = page(new Script(), 0).write(0, "x", 1).write(1, "x", 2).write(0, "x", 3);
    return page(history, 0, values).op(Op.TESTER, Op.DRAINED, "", 0L, Outcome.OK, null);
  }

  private static Script page(Script history, long consumer, Long... values) {
    return history.op(5 + consumer, Op.CHANGES, "", consumer, Outcome.OK, List.of(values));
  }

  private static Map<String, Long> afterTransfer(int times) {
    Transfer transfer = Transfer.of(7);
    Map<String, Long> items = new HashMap<>(Map.of("/7", 7L));
    items.put("/" + Transfer.accountId(transfer.from()), -times * transfer.amount());
    items.put("/" + Transfer.accountId(transfer.to()), times * transfer.amount());
    return items;
  }

  private static Verdict bankVerdict(Outcome outcome, Map<String, Long> finalState) {
    Script history =
        new Script()
            .op(0, Op.TRANSFER, "/7", 7L, outcome, null)
            .op(0, Op.BALANCES, "", null, Outcome.OK, List.of(-5L, 5L))
            .observe(Op.FINAL_READ, finalState);
    return Verdict.of(
        new Promise(ConsistencyLevel.EVENTUAL, 0, Duration.ZERO).check(history.history()));
  }
}
