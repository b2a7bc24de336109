package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.proto.api.Membership.JOINING;
import static io.orrery.proto.api.Membership.MEMBER;
import static io.orrery.proto.api.Membership.OUT;
import static io.orrery.protocol.sim.Place.EAST;
import static io.orrery.protocol.sim.Place.EUROPE;
import static io.orrery.protocol.sim.Place.WEST;
import static io.orrery.protocol.sim.Scheduler.MILLI;
import static io.orrery.protocol.sim.Scheduler.SECOND;
import static io.orrery.protocol.sim.Setup.bounded;
import static io.orrery.protocol.sim.Setup.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.Policy;
import io.orrery.protocol.sim.Coverage.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** The cases that random faults might be slow to find. Each repetition's number is its seed. */
class ScenarioTest {
  private static final int SEEDS = 10;

  private long seed;

  @BeforeEach
  void takeSeed(RepetitionInfo repetition) {
    seed = repetition.getCurrentRepetition();
  }

  @RepeatedTest(SEEDS)
  void aRegionReadmittedDuringAWriteIsNoMemberUntilItHasThatWrite() {
    Script run = new Script(seed, policy(STRONG));
    Runnable reconnect = run.network.isolate(EAST);
    run.awaitMembership(EAST, OUT);
    reconnect.run();
    // East catches up at once, but must stay out for a lease, until shortly after this cut.
    run.scheduler.runFor(1_500 * MILLI);
    Runnable mend = run.network.cutOneWay(WEST, EAST);
    Entry racing = run.complete(run.newWrite(), 1);
    run.awaitMembership(EAST, JOINING);
    run.scheduler.runFor(500 * MILLI);
    assertThat(run.membership(EAST)).isEqualTo(JOINING);
    assertThat(run.holds(EAST, racing)).isFalse();
    assertThat(run.readAt(EAST, STRONG)).isEqualTo(WEST);

    mend.run();
    run.awaitMembership(EAST, MEMBER);
    assertThat(run.holds(EAST, racing)).isTrue();
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void aStrongReadJustAfterAWriteNeedsNoFurtherWordFromTheWriteRegion() {
    Script run = new Script(seed, policy(STRONG));
    Write write = run.newWrite();
    write.attempt(WEST, 0);
    // The commit is on its way by now, and nothing will follow it.
    run.scheduler.runFor(15 * MILLI);
    run.network.cutOneWay(WEST, EAST);
    run.within(1, "the write is acknowledged", write::answered);
    assertThat(run.readAt(EAST, STRONG)).isEqualTo(EAST);
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void twoFailoversInARowLoseNothingUnderStrong() {
    Script run = new Script(seed, policy(STRONG)).underLoad();
    Entry first = run.complete(run.newWrite(), 1);
    Runnable reconnect = run.network.isolate(WEST);
    Entry second = run.complete(run.newWrite(), 4);
    assertThat(run.cluster.writeRegion()).isEqualTo(EAST);
    assertThat(run.readAt(WEST, STRONG)).isNull();

    reconnect.run();
    run.network.isolate(EAST);
    Entry third = run.complete(run.newWrite(), 10);
    assertThat(run.cluster.writeRegion()).isEqualTo(EUROPE);
    assertThat(third.holds(first) && third.holds(second)).isTrue();
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void aRegionThatOnlyTheWriterCannotReachIsRemovedWithoutAFailover() {
    Script run = new Script(seed, policy(STRONG)).underLoad();
    assertThat(run.readAt(EAST, STRONG)).isEqualTo(EAST);
    run.network.cut(WEST, EAST);
    run.complete(run.newWrite(), 7);
    assertThat(run.membership(EAST)).isEqualTo(OUT);
    assertThat(run.readAt(EAST, STRONG)).isEqualTo(WEST);
    assertThat(run.readAt(EUROPE, STRONG)).isEqualTo(EUROPE);
    run.recover();
    assertThat(run.cluster.topology().getEpoch()).isEqualTo(1);
  }

  @RepeatedTest(3 * SEEDS)
  void theWriteRegionIsLostAtAnyMomentOfASplit() {
    Script run = new Script(seed, policy(STRONG)).underLoad();
    Entry before = run.complete(run.newWrite(), 1);
    run.within(1, "the split is accepted", () -> run.operator.split(0));
    run.scheduler.runFor(seed * 25 * MILLI);
    run.network.isolate(WEST);

    assertThat(run.complete(run.newWrite(), 10).holds(before)).isTrue();
    run.within(6, "another region writes", () -> run.cluster.writeRegion() != WEST);
    assertThat(run.coverage.count(Path.SPLIT) + run.coverage.count(Path.SPLIT_CALLED_OFF))
        .isEqualTo(1);
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void aRetryAcrossAFailoverGetsTheFirstOutcome() {
    Script run = new Script(seed, policy(STRONG));
    // Only europe gets the write, so east has to fetch it when it is promoted.
    run.network.cut(WEST, EAST);
    Write write = run.newWrite();
    write.attempt(WEST, 0);
    run.scheduler.runFor(200 * MILLI);
    assertThat(write.answered()).isFalse();
    run.network.isolate(WEST);
    assertThat(run.complete(write, 4).epoch()).isEqualTo(1);
    assertThat(run.cluster.writeRegion()).isEqualTo(EAST);
    assertThat(run.cluster.tree(0).newest().commit.getCount()).isEqualTo(1);
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void aForcedFailoverUnderSessionLeavesTheLostWriteInTheConflictsFeed() {
    Script run = new Script(seed, policy(SESSION));
    run.network.isolate(WEST);
    Entry lost = run.complete(run.newWrite(), 1);
    run.scheduler.runFor(SECOND);
    run.within(2, "the failover is accepted", () -> run.operator.force(EAST));
    run.within(3, "east writes", () -> run.cluster.writeRegion() == EAST);
    run.complete(run.newWrite(), 2);
    run.recover();
    assertThat(run.holds(WEST, lost)).isFalse();
    Entry record = run.cluster.tree(0).newest().last(e -> e.commit.getConflictsCount() > 0);
    assertThat(record.commit.getConflicts(0).getLsn()).isEqualTo(lost.lsn());
  }

  @RepeatedTest(SEEDS)
  void theLevelChangesUnderLoadWithoutStoppingWrites() {
    Script run = new Script(seed, policy(SESSION)).underLoad();
    List<Policy> changes =
        List.of(policy(STRONG), bounded(3, 1), policy(SESSION), bounded(10, 2), policy(STRONG));
    for (Policy policy : changes) {
      run.within(1, "the change is accepted", () -> run.operator.change(policy));
      run.scheduler.runFor(100 * MILLI);
      run.complete(run.newWrite(), 1);
      run.within(4, "the change is done", () -> !run.cluster.topology().hasTarget());
      assertThat(run.cluster.topology().getEnforced()).isEqualTo(policy);
      run.scheduler.runFor(SECOND);
      assertThat(run.readAt(EAST, policy.getLevel())).isEqualTo(EAST);
    }
    assertThat(run.coverage.count(Path.EVICTION)).isZero();
    run.recover();
  }

  @RepeatedTest(SEEDS)
  void aLinkSlowerThanTHoldsWritesUntilItsRegionIsRemoved() {
    Script run = new Script(seed, bounded(1_000, 1)).underLoad();
    assertThat(run.readAt(EAST, BOUNDED_STALENESS)).isEqualTo(EAST);
    run.network.slow(WEST, EAST, 5 * SECOND);
    run.complete(run.newWrite(), 1);
    run.scheduler.runFor(SECOND);
    assertThat(run.readAt(EAST, BOUNDED_STALENESS)).isEqualTo(WEST);
    run.complete(run.newWrite(), 7);
    assertThat(run.coverage.count(Path.THROTTLED_WRITE)).isPositive();
    assertThat(run.membership(EAST)).isEqualTo(OUT);

    // It goes on receiving, late, and does not rejoin only to stop the writes again.
    Entry later = run.complete(run.newWrite(), 1);
    run.within(30, "east gets a later write", () -> run.holds(EAST, later));
    run.scheduler.runFor(10 * SECOND);
    assertThat(run.coverage.count(Path.EVICTION)).isEqualTo(1);
    assertThat(run.membership(EAST)).isEqualTo(OUT);
    run.recover();
  }
}
