package io.orrery.control;

import io.orrery.model.OrreryException;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Offer;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.ControlCall;
import io.orrery.proto.peer.ControlReply;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.proto.peer.HeartbeatReply;
import io.orrery.protocol.Observations;
import io.orrery.protocol.Policies;
import io.orrery.protocol.RegionView;
import io.orrery.protocol.Splits;
import io.orrery.protocol.Supervisor;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Monotonic;
import io.orrery.replication.raft.RaftReplica;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of leading the control plane. It runs in the replica's mailbox, one change at a time.
 */
final class ControlLeader {
  private static final Logger LOG = LoggerFactory.getLogger(ControlLeader.class);
  private static final long CONFIRM_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long DECIDE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long REPAIR_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long BALANCE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long STARTUP_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final int MAX_QUEUED = 1024;

  private record Call(ControlCall call, CompletableFuture<ControlReply> reply, long arrivedAt) {}

  private record Answer(Call to, Response response, long decidedAt) {}

  private record InFlight(CatalogChange change, @Nullable Call cause) {}

  private final ControlContext context;
  private final RaftReplica raft;
  private final ControlState state;
  private final long term;
  private final long electedAt = Monotonic.now();
  private final Runnable poke;
  private final Supervisor supervisor;
  private final Observations observations;
  private final Deque<Call> queued = new ArrayDeque<>();
  private final Deque<Answer> unconfirmed = new ArrayDeque<>();
  private Catalog catalog;
  private @Nullable InFlight inFlight;
  private long confirmAskedAt;
  private long decidedAt;
  private long repairedAt;
  private long balancedAt = Monotonic.now();
  private volatile boolean proposalFailed;

  ControlLeader(
      ControlContext context, RaftReplica raft, ControlState state, long term, Runnable poke) {
    this.context = context;
    this.raft = raft;
    this.state = state;
    this.term = term;
    this.poke = poke;
    long now = Monotonic.now();
    supervisor = new Supervisor(now);
    observations = new Observations(now, context.startedAt() + STARTUP_NANOS);
    catalog = state.catalog();
    if (catalog.version() == 0) {
      propose(context.cached().get().whole(), null);
    }
  }

  long term() {
    return term;
  }

  HeartbeatReply onHeartbeat(Heartbeat heartbeat) {
    if (catalog.version() == 0 || !heartbeat.getAccountId().equals(catalog.accountId())) {
      return HeartbeatReply.getDefaultInstance();
    }
    long confirmedAt = raft.confirmedAt(term);
    long now = Monotonic.now();
    observations.onHeartbeat(heartbeat, now);
    long lease =
        confirmedAt == 0
            ? 0
            : supervisor.grant(
                heartbeat.getNode().getRegion(), catalog.topology(), confirmedAt, now);
    return HeartbeatReply.newBuilder()
        .setLeader(context.network().self().getName())
        .addAllChanges(state.changesSince(heartbeat.getCatalogVersion()))
        .setLeaseNanos(lease)
        .build();
  }

  void onCall(ControlCall call, CompletableFuture<ControlReply> reply) {
    if (queued.size() + unconfirmed.size() >= MAX_QUEUED) {
      reply.complete(ControlReply.getDefaultInstance());
    } else {
      queued.add(new Call(call, reply, Monotonic.now()));
    }
  }

  /** Returns false if the leader must be closed. */
  boolean advance() {
    if (inFlight != null && state.catalog().version() >= inFlight.change().getVersion()) {
      // Checked afterwards: once the term is over, that version may be another leader's change.
      if (raft.leadingTerm() != term) {
        return false;
      }
      onCommitted(inFlight);
    }
    if (proposalFailed) {
      return false;
    }
    long now = Monotonic.now();
    if (catalog.version() != 0) {
      observations.onTick(catalog.topology(), now);
      if (inFlight == null && now - decidedAt >= DECIDE_NANOS) {
        decidedAt = now;
        supervise(now);
      }
      while (inFlight == null && !queued.isEmpty() && informedFor(queued.peek(), now)) {
        evaluate(queued.remove());
      }
    }
    answerConfirmed(now);
    return true;
  }

  void close() {
    Stream.of(
            queued.stream(),
            unconfirmed.stream().map(Answer::to),
            Stream.ofNullable(inFlight).map(InFlight::cause).filter(Objects::nonNull))
        .flatMap(calls -> calls)
        .forEach(call -> call.reply().complete(ControlReply.getDefaultInstance()));
  }

  private void supervise(long now) {
    Optional<Topology> next = supervisor.decide(catalog.topology(), regions(now), now);
    if (next.isPresent()) {
      propose(new Draft(catalog).change().setTopology(next.get()).build(), null);
      return;
    }
    Optional<Partition> forked =
        Splits.forked(catalog.topology(), catalog.partitions(), observations);
    if (forked.isPresent()) {
      propose(new Halving(catalog).finish(forked.get(), context.clock().millis()), null);
      return;
    }
    if (now - repairedAt < REPAIR_NANOS || catalog.topology().hasSplit()) {
      return;
    }
    raft.reconfigure(catalog.control());
    Draft repair =
        new Repairs(catalog, observations, placement(now), context.tuning(), now)
            .next(raft.voters());
    if (repair.isEmpty() && now - balancedAt >= BALANCE_NANOS) {
      balancedAt = now;
      repair = new Balance(catalog, observations, placement(now), now).next();
    }
    if (!repair.isEmpty()) {
      propose(repair.change().build(), null);
    } else {
      repairedAt = now;
      leaveWriteRegion(now);
    }
  }

  /** Losing the write region then costs one lease, rather than an election and a lease. */
  private void leaveWriteRegion(long now) {
    Topology topology = catalog.topology();
    if (Policies.automaticFailover(topology.getPromised())
        && topology.getWriteRegion().equals(context.network().self().getRegion())
        && topology.getHandoverTo().isEmpty()
        && topology.getForceTo().isEmpty()) {
      raft.handOver(
          name ->
              catalog
                  .node(name)
                  .filter(node -> !node.getRegion().equals(topology.getWriteRegion()))
                  .filter(
                      node ->
                          node.getRole() == NodeRole.WITNESS
                              || Topologies.membership(topology, node.getRegion())
                                  == Membership.MEMBER)
                  .filter(node -> available(node, now))
                  .isPresent());
    }
  }

  /**
   * A new leader would take every node for down, so operators wait until it has heard from them.
   */
  private boolean informedFor(Call call, long now) {
    return !call.call().getRequest().hasAdmin()
        || now - electedAt > Topologies.leaseNanos(catalog.topology()) / 2
        || catalog.nodes().stream()
            .allMatch(node -> observations.lastHeartbeat(node.getName()).isPresent());
  }

  private void evaluate(Call call) {
    Request request = call.call().getRequest();
    long now = Monotonic.now();
    Draft draft = new Draft(catalog);
    try {
      if (!request.hasId() || !catalog.hasApplied(request.getId())) {
        draw(request, draft, now);
      }
      if (draft.isEmpty()) {
        unconfirmed.add(new Answer(call, success(request), call.arrivedAt()));
      } else {
        propose(draft.change().addRequests(request.getId()).build(), call);
      }
    } catch (OrreryException refusal) {
      unconfirmed.add(new Answer(call, refusal.toResponse(), call.arrivedAt()));
    }
  }

  private void draw(Request request, Draft draft, long now) {
    if (request.hasSigner()) {
      KeyChanges.requireInForce(request.getSigner(), catalog);
    }
    ResourceChanges resources = new ResourceChanges(catalog, draft, context.clock().millis());
    if (request.hasDatabase()) {
      resources.database(request.getTarget(), request.getDatabase());
    } else if (request.hasContainer()) {
      resources.container(request.getTarget(), request.getContainer(), placement(now));
    } else if (request.hasOffer()) {
      offer(request, draft);
    } else if (request.getAdmin().hasSplit()) {
      new Halving(catalog)
          .begin(request.getTarget(), request.getAdmin().getSplit(), regions(now), placement(now))
          .ifPresent(draft.change()::setTopology);
    } else if (request.hasUser()) {
      new UserChanges(catalog, draft, context.clock().millis())
          .user(request.getTarget(), request.getUser());
    } else if (request.hasPermission()) {
      new UserChanges(catalog, draft, context.clock().millis())
          .permission(request.getTarget(), request.getPermission());
    } else if (request.getAdmin().hasSetKey()) {
      KeyChanges.set(request.getAdmin().getSetKey(), catalog, draft, context.clock().millis());
    } else if (request.getAdmin().hasFinishRestore()) {
      resources.finishRestore(request.getTarget());
    } else if (request.hasScript()) {
      resources.script(request.getTarget(), request.getScript());
    } else if (request.hasAdmin() && !request.getAdmin().hasStatus()) {
      Topology next = new Intents(catalog, regions(now), observations).record(request.getAdmin());
      if (!next.equals(catalog.topology())) {
        draft.change().setTopology(next);
      }
    }
  }

  private Offer offer(Request request, Draft draft) {
    return new OfferChanges(catalog, draft, observations, context.clock().millis())
        .carryOut(request.getTarget(), request.getOffer());
  }

  private Response success(Request request) {
    Response.Builder response = Response.newBuilder().setStatus(200);
    if (request.getOffer().hasRead()) {
      response.setOffer(offer(request, new Draft(catalog)));
    }
    if (request.getAdmin().hasStatus()) {
      long now = Monotonic.now();
      ClusterStatus status =
          new StatusReport(catalog, observations, now)
              .build(context.network().self().getName(), regions(now));
      response.setAdmin(AdminResponse.newBuilder().setStatus(status));
    }
    return response.build();
  }

  private void propose(CatalogChange change, @Nullable Call cause) {
    inFlight = new InFlight(change, cause);
    raft.propose(change.toByteArray())
        .exceptionally(
            failure -> {
              proposalFailed = true;
              poke.run();
              return null;
            });
  }

  // The caller is answered once the nodes that are up have the change, so that what it does next
  // through any of them finds it.
  private void onCommitted(InFlight committed) {
    Topology before = catalog.topology();
    catalog = state.catalog();
    inFlight = null;
    logChanges(before, catalog.topology());
    observations.retainGroups(
        catalog.partitions().stream()
            .flatMap(partition -> partition.getSetsList().stream())
            .map(ReplicaSet::getGroup)
            .collect(Collectors.toSet()));
    long now = Monotonic.now();
    long patience = Topologies.leaseNanos(catalog.topology()) / 2;
    List<CompletableFuture<Frame>> deliveries = new ArrayList<>();
    for (NodeInfo node : catalog.nodes()) {
      CompletableFuture<Frame> delivery =
          context
              .network()
              .call(
                  node.getName(),
                  Frame.newBuilder().setCatalogChange(committed.change()),
                  patience);
      if (observations.heardWithin(node.getName(), patience, now)) {
        deliveries.add(delivery);
      }
    }
    Call cause = committed.cause();
    if (cause != null) {
      ControlReply reply = reply(cause, success(cause.call().getRequest()));
      CompletableFuture.allOf(deliveries.toArray(CompletableFuture<?>[]::new))
          .whenComplete((done, failure) -> cause.reply().complete(reply));
    }
  }

  // An answer that changed nothing is a read, and holds only if this was still the leader.
  private void answerConfirmed(long now) {
    long confirmedAt = raft.confirmedAt(term);
    while (!unconfirmed.isEmpty() && unconfirmed.peek().decidedAt() <= confirmedAt) {
      Answer answer = unconfirmed.remove();
      answer.to().reply().complete(reply(answer.to(), answer.response()));
    }
    if (now - confirmAskedAt >= CONFIRM_NANOS
        || (!unconfirmed.isEmpty() && confirmAskedAt < unconfirmed.getLast().decidedAt())) {
      confirmAskedAt = now;
      raft.confirmNow();
    }
  }

  private ControlReply reply(Call call, Response response) {
    return ControlReply.newBuilder()
        .setResponse(response)
        .addAllChanges(state.changesSince(call.call().getCatalogVersion()))
        .build();
  }

  private Function<String, RegionView> regions(long now) {
    Map<String, RegionView> views = new HashMap<>();
    return region ->
        views.computeIfAbsent(
            region,
            name ->
                observations.view(
                    name, catalog.topology(), catalog.nodes(), catalog.partitions(), now));
  }

  private Placement placement(long now) {
    return new Placement(catalog, node -> available(node, now));
  }

  private boolean available(NodeInfo node, long now) {
    return observations.heardWithin(node.getName(), Topologies.leaseNanos(catalog.topology()), now)
        && observations
            .lastHeartbeat(node.getName())
            .filter(last -> !last.getDiskFull() && last.getNode().equals(node))
            .isPresent();
  }

  private static void logChanges(Topology before, Topology after) {
    if (before.getVersion() == 0) {
      return;
    }
    if (!after.getWriteRegion().equals(before.getWriteRegion())) {
      LOG.info(
          "{} takes the writes from {}, in epoch {}",
          after.getWriteRegion(),
          before.getWriteRegion(),
          after.getEpoch());
    }
    for (Region region : after.getRegionsList()) {
      if (region.getMembership() != Topologies.membership(before, region.getName())) {
        LOG.info(
            "region {} is now {}",
            region.getName(),
            region.getMembership().name().toLowerCase(Locale.ROOT));
      }
    }
  }
}
