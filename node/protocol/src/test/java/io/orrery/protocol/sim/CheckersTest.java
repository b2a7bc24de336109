package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.protocol.sim.Invariant.ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED;
import static io.orrery.protocol.sim.Invariant.AN_LSN_NAMES_ONE_COMMIT;
import static io.orrery.protocol.sim.Invariant.BOUNDED_LOSS_IS_WITHIN_K_AND_T;
import static io.orrery.protocol.sim.Invariant.BOUNDED_READS_ARE_LINEARIZABLE_IN_THE_WRITE_REGION;
import static io.orrery.protocol.sim.Invariant.BOUNDED_READS_ARE_WITHIN_K_AND_T;
import static io.orrery.protocol.sim.Invariant.LSNS_NEVER_FALL;
import static io.orrery.protocol.sim.Invariant.REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG;
import static io.orrery.protocol.sim.Invariant.REQUESTS_APPLY_ONCE;
import static io.orrery.protocol.sim.Invariant.SESSIONS_ARE_LOST_ONLY_WITH_THEIR_WRITE;
import static io.orrery.protocol.sim.Invariant.SESSIONS_INCLUDE_THEIR_TOKEN;
import static io.orrery.protocol.sim.Invariant.STRONG_LOSES_NOTHING;
import static io.orrery.protocol.sim.Invariant.STRONG_READS_ARE_LINEARIZABLE;
import static io.orrery.protocol.sim.Scheduler.SECOND;
import static io.orrery.protocol.sim.Setup.bounded;
import static io.orrery.protocol.sim.Setup.policy;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.proto.api.Policy;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Step;
import io.orrery.protocol.sim.Promises.Arrival;
import org.junit.jupiter.api.Test;

/** Shows the checkers histories that are known to be bad. */
class CheckersTest {
  private Script run;
  private Store beforeWrites;
  private Entry last;

  @Test
  void staleReads() {
    writeTwice(policy(STRONG), 0);
    Promises promises = run.cluster.promises;
    Arrival arrival = promises.arrival(0);
    breaks(STRONG_READS_ARE_LINEARIZABLE, () -> promises.onStrongRead(arrival, last.parent, 0));
    breaks(
        BOUNDED_READS_ARE_LINEARIZABLE_IN_THE_WRITE_REGION,
        () -> promises.onBoundedReadInWriteRegion(arrival, last.parent, 0));
  }

  @Test
  void readsBeyondEitherBound() {
    writeTwice(policy(SESSION), 2 * SECOND);
    Promises promises = run.cluster.promises;
    Arrival arrival = promises.arrival(0);
    promises.onBoundedReadElsewhere(arrival, beforeWrites.head(), bounded(2, 3));
    for (Policy tighter : new Policy[] {bounded(1, 3), bounded(2, 1)}) {
      breaks(
          BOUNDED_READS_ARE_WITHIN_K_AND_T,
          () -> promises.onBoundedReadElsewhere(arrival, beforeWrites.head(), tighter));
    }
  }

  @Test
  void lossUnderStrong() {
    writeTwice(policy(STRONG), 0);
    breaks(STRONG_LOSES_NOTHING, this::loseBothWrites);
  }

  @Test
  void lossBeyondEitherBound() {
    writeTwice(bounded(1, 5), 0);
    breaks(BOUNDED_LOSS_IS_WITHIN_K_AND_T, this::loseBothWrites);
    writeTwice(bounded(5, 1), 2 * SECOND);
    breaks(BOUNDED_LOSS_IS_WITHIN_K_AND_T, this::loseBothWrites);
  }

  @Test
  void lossWithoutTrace() {
    writeTwice(policy(SESSION), 0);
    loseBothWrites();
    breaks(
        ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED,
        run.cluster.tree(0)::requireEveryWriteAccountedFor);
  }

  @Test
  void brokenSessions() {
    writeTwice(policy(SESSION), 0);
    Session session = new Session(run.cluster, 0);
    breaks(SESSIONS_INCLUDE_THEIR_TOKEN, () -> session.onServed(last, last.parent));
    breaks(SESSIONS_ARE_LOST_ONLY_WITH_THEIR_WRITE, () -> session.onLost(last, last.parent));
  }

  @Test
  void brokenLogs() {
    writeTwice(policy(SESSION), 0);
    Store west = run.cluster.group(Place.WEST, 0).store();
    long next = last.lsn() + 1;
    breaks(AN_LSN_NAMES_ONE_COMMIT, () -> apply(Place.WEST, beforeWrites, commitAt(last.lsn())));
    breaks(LSNS_NEVER_FALL, () -> apply(Place.WEST, west, commitAt(-1)));
    breaks(REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG, () -> apply(Place.EAST, west, commitAt(next)));
    breaks(
        REQUESTS_APPLY_ONCE,
        () -> apply(Place.WEST, west, commitAt(next).setRequest(last.commit.getRequest())));
  }

  private void writeTwice(Policy policy, long gap) {
    run = new Script(1, policy);
    beforeWrites = run.cluster.group(Place.WEST, 0).store();
    run.complete(run.newWrite(), 1);
    run.scheduler.runFor(gap);
    last = run.complete(run.newWrite(), 1);
    run.scheduler.runFor(1);
  }

  private void loseBothWrites() {
    apply(Place.WEST, beforeWrites, commitAt(last.lsn() + 1));
  }

  private void apply(Place place, Store store, Commit.Builder commit) {
    commit.setPreviousLsn(store.head().lsn());
    Step step = Step.newBuilder().setSenderEpoch(1).setCommit(commit).build();
    run.cluster.tree(0).apply(place, store, step);
  }

  private static Commit.Builder commitAt(long lsn) {
    return Commit.newBuilder().setEpoch(1).setLsn(lsn);
  }

  private static void breaks(Invariant invariant, Runnable history) {
    assertThatThrownBy(history::run).hasMessageStartingWith(invariant + ":");
  }
}
