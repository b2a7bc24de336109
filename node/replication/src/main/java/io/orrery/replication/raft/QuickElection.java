package io.orrery.replication.raft;

import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.peer.ElectionPoll;
import io.orrery.proto.peer.ElectionView;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.Monotonic;
import io.orrery.replication.net.PeerNetwork;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.proto.RaftProtos.TermIndexProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.ProtoUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts an election without waiting for a timeout, when a group is new or its leader's connections
 * have closed. The replicas first poll each other, so that only the one best placed to win stands
 * and a leader that anyone still hears is left alone. Timeouts can then stay long enough for load
 * never to trip them.
 */
final class QuickElection {
  private static final Logger LOG = LoggerFactory.getLogger(QuickElection.class);

  /** How long a new group waits for its preferred leader to be created. */
  private static final long CREATION_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** Counted in ticks as well as time, so that a pause of the process is not taken for a stall. */
  private static final int MAX_SILENT_TICKS = 60;

  private record Rival(long serial, CompletableFuture<Optional<ElectionView>> view) {}

  private final RaftServer.Division division;
  private final PeerNetwork network;
  private final Executor workers;
  private final long pollNanos;
  private final long openedAt = Monotonic.now();
  private final AtomicBoolean polling = new AtomicBoolean();
  private long lastAskedAt;
  private int silentTicks;

  QuickElection(
      RaftServer.Division division, PeerNetwork network, Executor workers, long pollNanos) {
    this.division = division;
    this.network = network;
    this.workers = workers;
    this.pollNanos = pollNanos;
  }

  ElectionView view() {
    RaftPeerId leader = division.getInfo().getLeaderId();
    TermIndex last = division.getRaftLog().getLastEntryTermIndex();
    SnapshotInfo snapshot = division.getStateMachine().getLatestSnapshot();
    if (last == null) {
      last = snapshot == null ? TermIndex.INITIAL_VALUE : snapshot.getTermIndex();
    }
    return ElectionView.newBuilder()
        .setLeaderless(
            division.getInfo().isFollower()
                && (leader == null || network.hungUp(PeerIds.node(leader))))
        .setLastTerm(last.getTerm())
        .setLastIndex(last.getIndex())
        .build();
  }

  /**
   * Whether the replica is a candidate that has stopped asking for votes. Ratis leaves it so for
   * good when it cannot write down its term. One thread asks, at every tick.
   */
  boolean stalled(long askedForVoteAt) {
    if (!division.getInfo().isCandidate() || askedForVoteAt != lastAskedAt) {
      lastAskedAt = askedForVoteAt;
      silentTicks = 0;
    }
    return ++silentTicks > MAX_SILENT_TICKS && Monotonic.now() - askedForVoteAt > 15 * pollNanos;
  }

  /** Polls the others if this replica has no leader; the set gives the order of preference. */
  void consider(ReplicaSet set) {
    RaftPeerId leader = division.getInfo().getLeaderId();
    if (leader != null && !network.hungUp(PeerIds.node(leader))) {
      return;
    }
    ElectionView own = view();
    Collection<RaftPeer> voters = division.getRaftConf().getCurrentPeers();
    // A term beyond the log's last means that an election is already under way.
    if (!own.getLeaderless()
        || own.getLastTerm() < division.getInfo().getCurrentTerm()
        || division.getRaftConf().getPeer(division.getId()) == null
        || !polling.compareAndSet(false, true)) {
      return;
    }
    List<Rival> rivals =
        voters.stream()
            .map(RaftPeer::getId)
            .filter(id -> !id.equals(division.getId()) && !id.equals(leader))
            .map(this::poll)
            .toList();
    CompletableFuture.allOf(rivals.stream().map(Rival::view).toArray(CompletableFuture<?>[]::new))
        .thenRunAsync(
            () -> {
              if (bestPlaced(own, rivals, voters.size(), set) && view().equals(own)) {
                stand(own, leader == null ? division.getId() : leader);
              }
            },
            workers)
        .whenComplete((done, failure) -> polling.set(false));
  }

  private Rival poll(RaftPeerId voter) {
    long serial = PeerIds.serial(voter);
    Frame.Builder poll =
        Frame.newBuilder().setElectionPoll(ElectionPoll.newBuilder().setSerial(serial));
    return new Rival(
        serial,
        network
            .call(PeerIds.node(voter), poll, pollNanos)
            .handle((frame, failure) -> Optional.ofNullable(frame).map(Frame::getElectionView)));
  }

  private boolean bestPlaced(ElectionView own, List<Rival> rivals, int voters, ReplicaSet set) {
    List<Long> preferred = set.getReplicasList().stream().map(Replica::getSerial).toList();
    int ownRank = preferred.indexOf(PeerIds.serial(division.getId()));
    Comparator<ElectionView> byLog =
        Comparator.comparingLong(ElectionView::getLastTerm)
            .thenComparingLong(ElectionView::getLastIndex);
    boolean creating =
        division.getInfo().getCurrentTerm() == 0 && Monotonic.now() - openedAt < CREATION_NANOS;
    int agreeing = 1;
    for (Rival rival : rivals) {
      int rank = preferred.indexOf(rival.serial());
      boolean outranks = rank >= 0 && (rank < ownRank || ownRank < 0);
      ElectionView view = rival.view().join().orElse(null);
      if (view == null) {
        if (creating && outranks) {
          return false;
        }
        continue;
      }
      int ahead = byLog.compare(view, own);
      if (!view.getLeaderless() || ahead > 0 || (ahead == 0 && outranks)) {
        return false;
      }
      agreeing++;
    }
    return agreeing > voters / 2;
  }

  // This is the request by which a leader hands over, made on the lost leader's behalf.
  private void stand(ElectionView own, RaftPeerId onBehalfOf) {
    try {
      division
          .getRaftServer()
          .startLeaderElection(
              StartLeaderElectionRequestProto.newBuilder()
                  .setServerRequest(
                      RaftRpcRequestProto.newBuilder()
                          .setRequestorId(onBehalfOf.toByteString())
                          .setReplyId(division.getId().toByteString())
                          .setRaftGroupId(
                              ProtoUtils.toRaftGroupIdProtoBuilder(
                                  division.getMemberId().getGroupId())))
                  .setLeaderLastEntry(
                      TermIndexProto.newBuilder()
                          .setTerm(own.getLastTerm())
                          .setIndex(Math.max(0, own.getLastIndex())))
                  .build());
    } catch (IOException e) {
      LOG.debug("{} could not stand for election", division.getId(), e);
    }
  }
}
