package io.orrery.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.proto.catalog.Replica;
import io.orrery.proto.peer.ControlCall;
import io.orrery.proto.peer.ControlReply;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.proto.peer.HeartbeatReply;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Mailbox;
import io.orrery.replication.raft.HostedReplica;
import io.orrery.replication.raft.RaftProfile;
import io.orrery.replication.raft.RaftReplica;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A voter of the control plane. When it does not lead, it passes calls on to the one that does. */
final class ControlReplica implements HostedReplica {
  private static final int MAX_ENTRY_BYTES = 1 << 20;
  private static final int CHECKPOINT_BYTES = 1 << 20;
  private static final int MAX_BACKLOG = 4096;

  private final ControlContext context;
  private final Mailbox mailbox;
  private final ControlState state;
  private final RaftReplica raft;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final AtomicBoolean tickDue = new AtomicBoolean();
  private volatile boolean running;
  private @Nullable ControlLeader leader;

  ControlReplica(ControlContext context, Path folder, Replica self) throws IOException {
    this.context = context;
    Events events = new Events();
    mailbox = new Mailbox(context.raft().resources().workers(), this::advance, events::onFailure);
    state = new ControlState(events::onLeadershipNews);
    Catalog cached = context.cached().get();
    // The lease grows with the distance between regions, and so must the timeouts.
    RaftProfile profile =
        new RaftProfile(
            cached.topology().getLeaseMillis(), MAX_ENTRY_BYTES, CHECKPOINT_BYTES, false);
    raft =
        new RaftReplica(
            context.raft(),
            new RaftReplica.Spec(folder, cached.control(), self, profile),
            state,
            events);
    running = true;
    tick();
  }

  String leaderNode() {
    return raft.leaderNode();
  }

  CompletableFuture<HeartbeatReply> onHeartbeat(Heartbeat heartbeat) {
    if (raft.leadingTerm() != 0) {
      return asLeader(
          HeartbeatReply.getDefaultInstance(),
          (current, reply) -> reply.complete(current.onHeartbeat(heartbeat)));
    }
    long patience = Topologies.leaseNanos(context.cached().get().topology()) / 4;
    Frame.Builder onward = Frame.newBuilder().setHeartbeat(heartbeat.toBuilder().setRelayed(true));
    return relay(heartbeat.getRelayed(), onward, patience).thenApply(Frame::getHeartbeatReply);
  }

  CompletableFuture<ControlReply> onCall(ControlCall call) {
    if (raft.leadingTerm() != 0) {
      return asLeader(
          ControlReply.getDefaultInstance(), (current, reply) -> current.onCall(call, reply));
    }
    long patience = 2 * Topologies.leaseNanos(context.cached().get().topology());
    Frame.Builder onward = Frame.newBuilder().setControlCall(call.toBuilder().setRelayed(true));
    return relay(call.getRelayed(), onward, patience).thenApply(Frame::getControlReply);
  }

  @Override
  public void tick() {
    tickDue.set(true);
    mailbox.poke();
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
  }

  /** A region that is cut off from the leader alone keeps its lease through a third. */
  private CompletableFuture<Frame> relay(
      boolean alreadyRelayed, Frame.Builder call, long patience) {
    String next = raft.leaderNode();
    if (alreadyRelayed || next.isEmpty() || next.equals(context.network().self().getName())) {
      return completedFuture(Frame.getDefaultInstance());
    }
    return context
        .network()
        .call(next, call, patience)
        .exceptionally(failed -> Frame.getDefaultInstance());
  }

  private <R> CompletableFuture<R> asLeader(
      R noLeader, BiConsumer<ControlLeader, CompletableFuture<R>> action) {
    if (mailbox.backlog() >= MAX_BACKLOG) {
      return completedFuture(noLeader);
    }
    CompletableFuture<R> reply = new CompletableFuture<>();
    mailbox.execute(
        () -> {
          if (leader == null) {
            reply.complete(noLeader);
          } else {
            action.accept(leader, reply);
          }
        });
    return reply;
  }

  private void advance() {
    long term = running ? raft.leadingTerm() : 0;
    if (leader != null && (leader.term() != term || !leader.advance())) {
      stepDown();
    } else if (leader == null && term != 0) {
      leader = new ControlLeader(context, raft, state, term, mailbox::poke);
    }
    if (running && tickDue.getAndSet(false)) {
      raft.tick(context.cached().get().control());
    }
  }

  private void stepDown() {
    if (leader != null) {
      leader.close();
      leader = null;
    }
  }

  private final class Events implements RaftReplica.Listener {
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
  }
}
