package io.orrery.replication.partition;

import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.peer.LeaderReport;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.protocol.Authority;
import io.orrery.protocol.ReadWindow;
import io.orrery.protocol.ReplicaSets;
import io.orrery.replication.Mailbox;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import io.orrery.replication.raft.HostedReplica;
import io.orrery.replication.raft.RaftProfile;
import io.orrery.replication.raft.RaftReplica;
import io.orrery.storage.ReplicaStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One replica of a physical partition: its Raft group, its store, and its leader while it is one.
 */
public final class PartitionReplica implements HostedReplica {
  /** Long enough that load never trips it; a dead leader is noticed by its closed connections. */
  private static final int ELECTION_MILLIS = 1500;

  private static final int MAX_BACKLOG = 16_384;
  private static final long RESTART_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** With nothing to do for this long, a replica lets most ticks pass: a node may have hundreds. */
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long QUIET_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long QUIET_FOLLOWER_TICK_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long REPORT_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final PartitionContext context;
  private final long group;
  private final long serial;
  private final Mailbox mailbox;
  private final PartitionState state;
  private final ReadPath reads;
  private final ChangeWatch watch;
  private final Fork fork;
  private final Shedding shedding;
  private final RaftReplica raft;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final AtomicBoolean tickDue = new AtomicBoolean();
  private volatile Partition partition;
  private volatile ReadWindow window = ReadWindow.CLOSED;
  private volatile @Nullable LeaderReport report;
  private volatile boolean running;
  private volatile long busyAt = Monotonic.now();
  private long tickedAt;
  private @Nullable PartitionLeader leader;
  private long electedTerm;
  private long takeOverAt;
  private long reportedAt;

  public PartitionReplica(
      PartitionContext context, Path folder, Partition partition, ReplicaSet set, Replica self)
      throws IOException {
    this.context = context;
    this.partition = partition;
    group = set.getGroup();
    NodeResources resources = context.raft().resources();
    Events events = new Events();
    mailbox = new Mailbox(resources.workers(), this::advance, events::onFailure);
    state = new PartitionState(folder, resources, events::onApplied, events::onFailure);
    fork = new Fork(folder, partition.getId(), state::store, context);
    shedding = new Shedding(partition, state::store, resources.background(), events::onFailure);
    serial = self.getSerial();
    reads = new ReadPath(events, context.evaluator(), resources);
    watch = new ChangeWatch(reads, () -> state.store().records().appliedLsn(), resources.timer());
    RaftProfile profile =
        new RaftProfile(
            ELECTION_MILLIS, RaftProfile.MAX_ENTRY_BYTES, context.tuning().checkpointBytes(), true);
    try {
      raft =
          new RaftReplica(
              context.raft(), new RaftReplica.Spec(folder, set, self, profile), state, events);
    } catch (IOException | RuntimeException e) {
      state.close();
      throw e;
    }
    running = true;
    tick();
  }

  /** Never blocks. The future fails only on a bug. */
  public CompletableFuture<PartitionReply> execute(PartitionCall call) {
    CompletableFuture<PartitionReply> reply = new CompletableFuture<>();
    if (!context.evaluator().knows(call)) {
      reply.complete(Replies.redirect(Redirect.BUSY));
    } else if (context.evaluator().writes(call)) {
      asLeader(reply, current -> current.writes().submit(call, reply));
    } else if (call.getChanges().getWaitMillis() > 0) {
      watch.serve(call, reply);
    } else {
      reads.serve(call, reply);
    }
    return reply;
  }

  public void onMessage(NodeInfo from, RegionMessage message) {
    if (raft.leadingTerm() != 0 && mailbox.backlog() < MAX_BACKLOG) {
      mailbox.execute(
          () -> {
            if (leader != null) {
              leader.onMessage(from, message);
            }
          });
    }
  }

  /** Tells the replica of the catalog's latest placement. */
  public void place(Partition latest) {
    busyAt = Monotonic.now();
    partition = latest;
    mailbox.poke();
  }

  /** The node that leads the group as far as this replica knows, or an empty string. */
  public String leaderNode() {
    return raft.leaderNode();
  }

  /** What to tell the control plane, while this replica leads. */
  public Optional<LeaderReport> report() {
    return Optional.ofNullable(report);
  }

  /** The digest taken at a marker; empty, with or without a problem, while there is none. */
  public ReplicaDigest digestAt(long lsn) {
    return lsn > shedding.doneAt()
        ? state.digestAt(lsn)
        : ReplicaDigest.newBuilder()
            .setProblem("the replica has yet to drop the other half of a split")
            .build();
  }

  /** The version of the topology whose seal this replica holds a fork of, or zero. */
  public long forkedVersion() {
    return fork.version();
  }

  /** Whether this replica leads in the write region. */
  public boolean writes() {
    return window.writing();
  }

  public ReplicaStore store() {
    return state.store();
  }

  /** The size of its items; empty while some of them are the other half's. */
  public OptionalLong itemBytes() {
    return shedding.isDone()
        ? OptionalLong.of(state.store().records().itemBytes())
        : OptionalLong.empty();
  }

  @Override
  public void tick() {
    long now = Monotonic.now();
    if (now - busyAt < QUIET_NANOS
        || now - tickedAt
            >= (raft.leadingTerm() != 0 ? QUIET_TICK_NANOS : QUIET_FOLLOWER_TICK_NANOS)
        || raft.leaderNode().isEmpty()) {
      tickedAt = now;
      tickDue.set(true);
      mailbox.poke();
    }
  }

  @Override
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure.get());
  }

  @Override
  public void close() {
    running = false;
    CompletableFuture.runAsync(this::stepDown, mailbox).join();
    raft.close();
    state.close();
    fork.await();
  }

  private void asLeader(CompletableFuture<PartitionReply> reply, Consumer<PartitionLeader> action) {
    busyAt = Monotonic.now();
    if (!running || raft.leadingTerm() == 0) {
      reply.complete(notLeader());
    } else if (mailbox.backlog() >= MAX_BACKLOG) {
      reply.complete(Replies.redirect(Redirect.THROTTLED));
    } else {
      mailbox.execute(
          () -> {
            if (leader != null) {
              action.accept(leader);
            } else {
              reply.complete(notLeader());
            }
          });
    }
  }

  private PartitionReply notLeader() {
    return PartitionReply.newBuilder()
        .setRedirect(Redirect.NOT_LEADER)
        .setLeaderHint(raft.leaderNode())
        .build();
  }

  /** Follows every batch of events. */
  private void advance() {
    if (!running) {
      stepDown();
      return;
    }
    Authority authority = context.authorityOver(partition.getId()).orElse(null);
    if (authority == null) {
      stepDown();
      return;
    }
    long term = raft.leadingTerm();
    if (leader != null && (leader.term() != term || !leader.advance(authority))) {
      stepDown();
      takeOverAt = Math.max(takeOverAt, Monotonic.now() + RESTART_NANOS);
    }
    if (leader == null && term != 0) {
      takeOver(term, authority);
    }
    if (leader != null) {
      window = leader.protocol().window();
      refreshReport(leader);
    }
    watch.wake();
    fork.advance(authority.topology());
    if (tickDue.getAndSet(false)) {
      ReplicaSets.in(partition, context.raft().network().self().getRegion())
          .filter(set -> set.getGroup() == group)
          .ifPresent(this::tickRaft);
    }
  }

  private void tickRaft(ReplicaSet set) {
    raft.tick(set);
    if (!context.raft().diskFull()) {
      state.flushIfIdle(Monotonic.now());
      shedding.advance();
    }
    // Only a node in touch with the control plane knows that its placement is current.
    if (leader != null && context.authority().get().leaseUntil() > Monotonic.now()) {
      String preferred = set.getReplicas(0).getNode();
      if (set.getYieldingTerm() == leader.term()) {
        raft.handOver(preferred::equals);
      }
      // A leader that removed itself would leave the group to an election by timeout.
      if (set.getRetiringList().stream().anyMatch(replica -> replica.getSerial() == serial)) {
        raft.handOver(
            node ->
                set.getReplicasList().stream().anyMatch(replica -> replica.getNode().equals(node)));
      }
      raft.reconfigure(set);
    }
  }

  private void takeOver(long term, Authority authority) {
    if (electedTerm != term) {
      long wait = raft.takeoverNanos(term);
      electedTerm = term;
      takeOverAt = Monotonic.now() + wait;
      context.raft().resources().timer().schedule(mailbox::poke, wait, TimeUnit.NANOSECONDS);
    }
    if (Monotonic.now() >= takeOverAt) {
      leader =
          new PartitionLeader(
              context, () -> partition, raft, state.store(), group, term, authority, mailbox::poke);
      mailbox.poke();
    }
  }

  private void stepDown() {
    window = ReadWindow.CLOSED;
    report = null;
    PartitionLeader deposed = leader;
    leader = null;
    if (deposed != null) {
      deposed.close();
    }
  }

  private void refreshReport(PartitionLeader current) {
    LeaderReport last = report;
    long now = Monotonic.now();
    long ruleVersion = current.protocol().applied().getRule().getVersion();
    boolean news = last == null || last.getRuleVersion() != ruleVersion;
    if (news || now - reportedAt >= REPORT_NANOS) {
      reportedAt = now;
      report =
          current
              .protocol()
              .report()
              .setGroup(group)
              .setBytes(state.store().records().itemBytes())
              .setTerm(current.term())
              .addAllVoters(raft.voters())
              .build();
    }
    if (news) {
      context.onProgress().run();
    }
  }

  private final class Events implements RaftReplica.Listener, ReadPath.Host {
    // Both also fire while the constructor is still opening the replica.

    void onApplied() {
      busyAt = Monotonic.now();
      if (running
          && (raft.leadingTerm() != 0
              || state.store().applied().getReplica().getRule().hasSplit())) {
        mailbox.poke();
      }
    }

    @Override
    public void onLeadershipNews() {
      if (running) {
        mailbox.poke();
      }
    }

    @Override
    public void onFailure(Throwable cause) {
      failure.compareAndSet(null, cause);
      running = false;
    }

    @Override
    public ReplicaStore store() {
      return state.store();
    }

    @Override
    public @Nullable ReadWindow window() {
      return running && raft.caughtUp() ? window : null;
    }

    @Override
    public void asLeader(
        CompletableFuture<PartitionReply> reply, Consumer<PartitionLeader> action) {
      PartitionReplica.this.asLeader(reply, action);
    }

    @Override
    public void renewLease() {
      raft.confirm();
    }
  }
}
