package io.orrery.replication.partition;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredState;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.protocol.Authority;
import io.orrery.protocol.Effects;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.protocol.Seat;
import io.orrery.replication.Monotonic;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.raft.RaftReplica;
import io.orrery.storage.ReplicaStore;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * One term of leading a partition in one region: the shell that feeds {@link PartitionProtocol} and
 * carries out its effects. It runs in the replica's mailbox.
 */
final class PartitionLeader implements Effects {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final RaftReplica raft;
  private final ReplicaStore store;
  private final long term;
  private final Runnable poke;
  private final RegionMail mail;
  private final PartitionProtocol protocol;
  private final WritePath writes;
  private final Upkeep upkeep;
  private final Arbiter arbiter;
  private final LogTrimmer trimmer;
  private Authority authority;
  private long lastProposal;
  private long inFlight;
  private volatile boolean proposalFailed;

  PartitionLeader(
      PartitionContext context,
      Supplier<Partition> partition,
      RaftReplica raft,
      ReplicaStore store,
      long group,
      long term,
      Authority authority,
      Runnable poke) {

    this.raft = raft;
    this.store = store;
    this.term = term;
    this.poke = poke;
    PeerNetwork network = context.raft().network();
    mail = new RegionMail(network, partition);
    this.authority = authority;
    StoredState applied = store.applied();
    lastProposal = applied.getProposal();
    Partition placed = partition.get();
    Seat seat =
        new Seat(
            placed.getId(),
            network.self().getRegion(),
            group,
            placed.getCreatedEpoch(),
            RANDOM.nextLong(),
            Monotonic::now,
            this);
    protocol = new PartitionProtocol(seat, applied.getReplica(), store.changeLog(), authority);
    trimmer = new LogTrimmer(protocol, store.changeLog(), context);
    PendingWrites pending =
        new PendingWrites(store.records(), protocol, context.clock(), placed.getRangeId());
    ScriptRuns scripts =
        new ScriptRuns(protocol, context.evaluator(), context.raft().resources().scripts(), poke);
    writes = new WritePath(protocol, pending, scripts, context.evaluator(), this::space, poke);
    arbiter = new Arbiter(placed.getId(), protocol, context, pending, writes, this::space, poke);
    upkeep = new Upkeep(placed.getId(), protocol, context.evaluator(), pending, this::space);
  }

  long term() {
    return term;
  }

  PartitionProtocol protocol() {
    return protocol;
  }

  WritePath writes() {
    return writes;
  }

  void onMessage(NodeInfo from, RegionMessage message) {
    // The rest keep reads going: acknowledgements, and word of how far the writer is.
    if (raft.hasRoom() || !carriesData(message)) {
      mail.heard(from);
      protocol.onMessage(from.getRegion(), message);
    }
  }

  /**
   * Catches up with the store, Raft and the control plane, and does what is due. Returns false if
   * what this leader believes pending may be wrong, in which case it must be closed.
   */
  boolean advance(Authority latest) {
    // Read first: a failure reported after the entry was applied is still a failure of the term.
    boolean failed = proposalFailed;
    long applied = store.applied().getProposal();
    if (inFlight != 0 && applied == inFlight) {
      lastProposal = inFlight;
      inFlight = 0;
      protocol.onApplied();
    }
    if (failed || applied != lastProposal) {
      return false;
    }
    long confirmedAt = raft.confirmedAt(term);
    if (confirmedAt != 0) {
      protocol.onConfirmed(confirmedAt + RaftReplica.LEASE_NANOS);
    }

    if (!latest.equals(authority)) {
      authority = latest;
      protocol.onAuthority(latest);
    }
    trimmer.advance(Monotonic.now());
    writes.advance();
    arbiter.advance();
    upkeep.advance(authority);
    protocol.advance();
    return true;
  }

  void close() {
    protocol.close();
    writes.close();
  }

  @Override
  public void propose(List<Step> steps) {
    long id = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    inFlight = id;
    Proposal proposal =
        Proposal.newBuilder().setId(id).setPrevious(lastProposal).addAllSteps(steps).build();
    long rejectedAt = lastProposal;
    raft.propose(proposal.toByteArray())
        .whenComplete(
            (done, failure) -> {
              if (failure != null || store.applied().getProposal() == rejectedAt) {
                proposalFailed = true;
                poke.run();
              }
            });
  }

  @Override
  public void confirmLeadership() {
    raft.confirm();
  }

  @Override
  public void send(String region, RegionMessage message) {
    mail.send(region, message);
  }

  @Override
  public void broadcast(String region, RegionMessage message) {
    mail.broadcast(region, message);
  }

  private static boolean carriesData(RegionMessage message) {
    return message.getAppend().getCommitsCount() > 0
        || message.hasCopy()
        || message.hasCommits()
        || message.hasTentative();
  }

  private Redirect space() {
    if (!raft.hasRoom()) {
      return Redirect.DISK_FULL;
    }
    return trimmer.full() ? Redirect.THROTTLED : Redirect.NONE;
  }
}
