package io.orrery.protocol;

import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.protocol.LoneLeader.bounded;
import static io.orrery.protocol.LoneLeader.log;
import static io.orrery.protocol.LoneLeader.policy;
import static io.orrery.protocol.LoneLeader.stateOf;
import static io.orrery.protocol.LoneLeader.westAndEast;
import static io.orrery.protocol.LoneLeader.write;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.peer.CopyOrder;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.proto.peer.RollbackOrder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartitionProtocolTest {
  private static final Topology FOUNDING = westAndEast(policy(SESSION));

  private final List<Redirect> verdicts = new ArrayList<>();

  @Test
  void noWriteIsEvaluatedBeforeTheRecordThatBeginsTheTurnIsApplied() {
    LoneLeader west = new LoneLeader("west", FOUNDING, List.of());
    assertThat(west.protocol.admitRetry()).isEqualTo(Redirect.BUSY);
    assertThat(west.protocol.admitWrite()).isEqualTo(Redirect.BUSY);
    assertThat(west.settle().protocol.admitWrite()).isEqualTo(Redirect.NONE);
  }

  @Test
  void writesThatPiledUpUnderStrongAreNotReleasedByAChangeToBoundedStaleness() {
    Topology strong = westAndEast(policy(STRONG));
    LoneLeader west = new LoneLeader("west", strong, List.of()).settle();
    west.answerWithState("east", west.protocol.applied());
    for (int i = 0; i < 5; i++) {
      west.protocol.awaitDurable(west.protocol.append(write()).getLsn(), verdicts::add);
    }
    west.learn(
        Topologies.next(strong).setPromised(bounded(2, 1)).setEnforced(bounded(2, 1)).build());
    assertThat(verdicts).isEmpty();
    west.acknowledgeAll("east");
    assertThat(verdicts).hasSize(5).containsOnly(Redirect.NONE);
  }

  @Test
  void writesGoOnWhileBoundedStalenessIsBeingLeft() {
    Topology leaving = Topologies.towards(westAndEast(bounded(10, 5)), policy(SESSION)).build();
    LoneLeader west = new LoneLeader("west", leaving, List.of()).settle();
    west.answerWithState("east", west.protocol.applied());
    assertThat(leaving.getEnforced()).isEqualTo(bounded(10, 5));
    assertThat(west.protocol.admitWrite()).isEqualTo(Redirect.NONE);
  }

  @Test
  void theWriterKeepsTheChangeLogUntilEveryMemberHasIt() {
    Topology three = Topologies.founding(List.of("west", "east", "europe"), policy(SESSION), 1_500);
    LoneLeader west = new LoneLeader("west", three, log(three, 3)).settle();
    west.answerWithState("europe", west.protocol.applied());
    assertThat(west.protocol.mustKeepAbove()).isZero();
    west.answerWithState("east", west.protocol.applied());
    assertThat(west.protocol.mustKeepAbove()).isEqualTo(3);
  }

  @Test
  void soDoesEveryOtherRegion() {
    LoneLeader east = new LoneLeader("east", FOUNDING, log(FOUNDING, 3));
    east.receiveGlobalLsn("west", 2);
    assertThat(east.protocol.mustKeepAbove()).isEqualTo(2);
  }

  @Test
  void theReadWindowIsClosedUntilAllOfACopyIsApplied() {
    LoneLeader east = new LoneLeader("east", FOUNDING, log(FOUNDING, 3));
    assertThat(east.protocol.window().admits(SESSION, false, east.now())).isTrue();
    CopyChunk.Builder first = CopyChunk.newBuilder().setId(9);
    CopyChunk.Builder last = first.clone().setIndex(1).setState(stateOf(log(FOUNDING, 5)));
    for (CopyChunk.Builder chunk : List.of(first, last)) {
      CopyOrder.Builder copy = CopyOrder.newBuilder().setFromLsn(3).setChunk(chunk);
      east.protocol.onMessage("west", RegionMessage.newBuilder().setEpoch(1).setCopy(copy).build());
      assertThat(east.protocol.window().admits(SESSION, false, east.now())).isFalse();
    }
    assertThat(east.settle().protocol.window().admits(SESSION, false, east.now())).isTrue();
  }

  @Test
  void aNewLeaderTakesNoBoundedWriteUntilTheMembersHaveWhatItInherited() {
    Topology bounded = westAndEast(bounded(1_000, 5));
    LoneLeader west = new LoneLeader("west", bounded, log(bounded, 3)).settle();
    west.answerWithState("east", stateOf(log(bounded, 2)));
    assertThat(west.protocol.admitWrite()).isEqualTo(Redirect.THROTTLED);
    west.acknowledgeAll("east");
    assertThat(west.protocol.admitWrite()).isEqualTo(Redirect.NONE);
  }

  @Test
  void onlyAConfirmedWriterTellsAnotherRegionThatItIsFresh() {
    Topology bounded = westAndEast(bounded(1_000, 1));
    LoneLeader west = new LoneLeader("west", bounded, log(bounded, 3)).settle();
    west.pass(LoneLeader.CONFIRMED_FOR);
    west.answerWithState("east", west.protocol.applied());
    west.acknowledgeAll("east");
    west.pass(ofMillis(300));
    assertThat(west.lastSentTo("east").getAppend().hasFreshness()).isFalse();
    west.protocol.onConfirmed(west.now());
    west.pass(ofMillis(300));
    assertThat(west.lastSentTo("east").getAppend().getFreshness().getLsn()).isEqualTo(3);
  }

  @Test
  void aTokenThatIsBeingRolledBackIsNotServed() {
    LoneLeader east = new LoneLeader("east", FOUNDING, log(FOUNDING, 3));
    RollbackOrder.Builder order =
        RollbackOrder.newBuilder().setFromLsn(3).setTo(Rollback.newBuilder().setLsn(2).setCount(1));
    east.protocol.onMessage(
        "europe", RegionMessage.newBuilder().setEpoch(2).setRollback(order).build());
    Position token = Position.newBuilder().setEpoch(1).setLsn(3).build();
    east.protocol.awaitRead(new ReadDemand(SESSION, token, false), verdicts::add);
    east.pass(ofMillis(100));
    assertThat(verdicts).containsExactly(Redirect.NOT_WRITE_REGION);
  }

  @Test
  void underStrongAMemberServesBoundedReadsItself() {
    Topology strong = westAndEast(policy(STRONG));
    LoneLeader east = new LoneLeader("east", strong, log(strong, 3));
    assertThat(east.protocol.window().admits(BOUNDED_STALENESS, false, east.now())).isTrue();
  }
}
