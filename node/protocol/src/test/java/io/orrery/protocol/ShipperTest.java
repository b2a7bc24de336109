package io.orrery.protocol;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.protocol.LoneLeader.bounded;
import static io.orrery.protocol.LoneLeader.log;
import static io.orrery.protocol.LoneLeader.policy;
import static io.orrery.protocol.LoneLeader.stateOf;
import static io.orrery.protocol.LoneLeader.westAndEast;
import static io.orrery.protocol.LoneLeader.write;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.Ack;
import io.orrery.proto.peer.Commits;
import io.orrery.proto.peer.RegionMessage;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShipperTest {
  private static final Topology FOUNDING = westAndEast(policy(SESSION));
  private static final ReplicaState HALF_COPIED = ReplicaState.newBuilder().setCopyId(9).build();

  @Test
  void lostAcknowledgementsDoNotKeepARegionOutOfStep() {
    LoneLeader west = new LoneLeader("west", westAndEast(bounded(10, 1)), List.of()).settle();
    west.answerWithState("east", west.protocol.applied());
    for (int i = 0; i < 20; i++) {
      west.pass(ofMillis(250));
      west.pass(ofMillis(250));
      west.acknowledgeAll("east");
    }
    assertThat(west.link("east").getInStep()).isTrue();
  }

  @Test
  void aDiscardedTailIsRolledBack() {
    LoneLeader east = reclaimingFromWest();
    east.answer("west", commits(log(FOUNDING, 3).get(2)));
    assertThat(east.lastSentTo("west").getRollback().getTo().getLsn()).isEqualTo(2);
    assertThat(east.firstCommitsAfter(2, 0).get(1).getConflicts(0).getLsn()).isEqualTo(3);
  }

  @Test
  void commitsThatAnEarlierLeaderShippedMeanwhileAreNotRolledBack() {
    LoneLeader east = reclaimingFromWest();
    east.answer("west", commits(east.firstCommitsAfter(2, 0).get(0)));
    assertThat(east.lastSentTo("west").hasRollback()).isFalse();
  }

  @Test
  void commitsThatALaterLeaderShippedMeanwhileAreNotRolledBack() {
    LoneLeader east = reclaimingFromWest();
    long last = east.protocol.tail().getLsn();
    east.answer(
        "west",
        commits(Commit.newBuilder().setEpoch(2).setPreviousLsn(last).setLsn(last + 1).build()));
    assertThat(east.lastSentTo("west").hasRollback()).isFalse();
  }

  @Test
  void onlyARegionThatCannotBePromotedIsEmptiedForACopy() {
    Topology out = withEast(Membership.OUT);
    assertThat(copying(out).lastSentTo("east").hasCopy()).isTrue();
    assertThat(copying(withEast(Membership.JOINING)).lastSentTo("east").hasCopy()).isTrue();
    assertThat(copying(FOUNDING).lastSentTo("east").hasCopy()).isFalse();
    Topology forced = Topologies.next(out).setForceTo("east").build();
    assertThat(copying(forced).lastSentTo("east").hasCopy()).isFalse();
  }

  @Test
  void aCopyOutlastsAShortSilenceButNotTheLossOfItsLastAnswer() {
    LoneLeader west = copying(withEast(Membership.OUT));
    west.answer("east", RegionMessage.newBuilder().setAck(Ack.getDefaultInstance()));
    west.pass(ofSeconds(3));
    assertThat(west.lastSentTo("east").hasCopy()).isTrue();
    west.pass(ofSeconds(3));
    assertThat(west.lastSentTo("east").hasProbe()).isTrue();
  }

  @Test
  void aMemberThatPinsTheChangeLogIsGivenUpEvenUnderSession() {
    LoneLeader west = new LoneLeader("west", FOUNDING, List.of()).settle();
    west.protocol.append(write());
    west.pass(ofSeconds(10));
    assertThat(west.link("east").getStalled()).isFalse();
    west.pass(ofSeconds(10));
    assertThat(west.link("east").getStalled()).isTrue();
  }

  /** East was promoted at LSN 2, and has asked west, which is at 3, for the rest of its log. */
  private static LoneLeader reclaimingFromWest() {
    Topology promoted =
        Topologies.next(FOUNDING).setEpoch(2).setWriterSince(2).setWriteRegion("east").build();
    LoneLeader east = new LoneLeader("east", promoted, log(FOUNDING, 2)).settle();
    east.pass(ofSeconds(1));
    east.answerWithState("west", stateOf(log(FOUNDING, 3)));
    assertThat(east.lastSentTo("west").hasQuery()).isTrue();
    return east;
  }

  private static LoneLeader copying(Topology topology) {
    LoneLeader west = new LoneLeader("west", topology, List.of()).settle();
    west.answerWithState("east", HALF_COPIED);
    return west;
  }

  private static Topology withEast(Membership membership) {
    return Topologies.withRegion(FOUNDING, "east", r -> r.setMembership(membership)).build();
  }

  private static RegionMessage.Builder commits(Commit commit) {
    return RegionMessage.newBuilder().setCommits(Commits.newBuilder().addCommits(commit));
  }
}
