package io.orrery.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.peer.ControlCall;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.proto.peer.HeartbeatReply;
import io.orrery.protocol.Authority;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Monotonic;
import io.orrery.replication.net.PeerException;
import io.orrery.replication.net.PeerNetwork;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A node's line to the control leader: heartbeats that renew its lease, and calls. */
public final class ControlLink {
  private static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long EAGER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(450);
  private static final long RETRY_MILLIS = 50;

  private final PeerNetwork network;
  private final CatalogCache cache;
  private final ScheduledExecutorService timer;
  private final Supplier<Heartbeat.Builder> news;
  private final Supplier<String> localHint;
  private volatile boolean urgent;
  private volatile String leader = "";
  private volatile String via = "";
  private volatile long answeredAt;
  private volatile long answeredDirectlyAt;
  private long sentAt;
  private CompletableFuture<Response> refreshing = completedFuture(Response.getDefaultInstance());
  private @Nullable CompletableFuture<Response> nextRefresh;

  /** The hint is the leader according to this node's own voter, or an empty string. */
  ControlLink(
      PeerNetwork network,
      CatalogCache cache,
      ScheduledExecutorService timer,
      Supplier<Heartbeat.Builder> news,
      Supplier<String> localHint) {
    this.network = network;
    this.cache = cache;
    this.timer = timer;
    this.news = news;
    this.localHint = localHint;
  }

  /**
   * Has the control leader carry out a request, and updates the catalog before answering. A request
   * that changes anything must have an id, under which it is tried again.
   */
  public CompletableFuture<Response> call(Request request) {
    CompletableFuture<Response> response = new CompletableFuture<>();
    attempt(
        request,
        response,
        Monotonic.now() + Limits.OPERATION_TIMEOUT.toNanos(),
        request.getRetry());
    return response;
  }

  /**
   * Brings the catalog up to what was committed before now. Callers at the same time share a call.
   */
  public synchronized CompletableFuture<Response> refresh() {
    if (refreshing.isDone() && nextRefresh == null) {
      refreshing = call(Request.getDefaultInstance());
      return refreshing;
    }
    if (nextRefresh == null) {
      nextRefresh = refreshing.thenComposeAsync(earlier -> startNextRefresh(), timer);
    }
    return nextRefresh;
  }

  /** Whether this node has lost both its lease and all word from other regions. */
  public boolean cutOff() {
    Authority authority = cache.authority();
    long now = Monotonic.now();
    return authority.leaseUntil() <= now
        && authority.topology().getRegionsCount() > 1
        && !network.self().getRegion().isEmpty()
        && now - network.heardFromAfarAt() > Topologies.leaseNanos(authority.topology()) / 2;
  }

  /** Sends the next heartbeat early. */
  void hurry() {
    urgent = true;
  }

  void tick() {
    long now = Monotonic.now();
    Catalog catalog = cache.catalog();
    long interval = answeredAt == 0 ? EAGER_NANOS : HEARTBEAT_NANOS;
    if (catalog.version() == 0 || (!urgent && now - sentAt < interval)) {
      return;
    }
    urgent = false;
    sentAt = now;
    Heartbeat heartbeat =
        news.get()
            .setNode(network.self())
            .setAccountId(catalog.accountId())
            .setCatalogVersion(catalog.version())
            .build();
    long patience = 4 * Topologies.leaseNanos(catalog.topology());
    // Heartbeats do not wait for each other, so a slow link delays leases but does not thin them.
    for (String node : listeners(catalog, now)) {
      network
          .call(node, Frame.newBuilder().setHeartbeat(heartbeat), patience)
          .thenAccept(answer -> onAnswer(node, answer.getHeartbeatReply(), now));
    }
  }

  private Set<String> listeners(Catalog catalog, long now) {
    String hint = localHint.get();
    Set<String> nodes = new HashSet<>(List.of(leader, via, hint));
    if (now - answeredAt > SILENCE_NANOS) {
      catalog.control().getReplicasList().forEach(replica -> nodes.add(replica.getNode()));
    }
    nodes.remove("");
    return nodes;
  }

  private void onAnswer(String from, HeartbeatReply reply, long askedAt) {
    if (reply.getLeader().isEmpty()) {
      return;
    }
    long lease = reply.getLeaseNanos();
    cache.accept(reply.getChangesList(), lease == 0 ? 0 : askedAt + lease);
    long now = Monotonic.now();
    // A leader that grants nothing may have been deposed, so the search goes on.
    if (lease == 0 && now - answeredAt < SILENCE_NANOS) {
      return;
    }
    if (lease != 0) {
      answeredAt = now;
    }
    leader = reply.getLeader();
    if (from.equals(leader)) {
      answeredDirectlyAt = now;
      via = from;
    } else if (now - answeredDirectlyAt > SILENCE_NANOS) {
      via = from;
    }
  }

  private synchronized CompletableFuture<Response> startNextRefresh() {
    nextRefresh = null;
    refreshing = call(Request.getDefaultInstance());
    return refreshing;
  }

  private void attempt(
      Request request, CompletableFuture<Response> response, long deadline, boolean unknown) {
    Catalog catalog = cache.catalog();
    ControlCall.Builder call =
        ControlCall.newBuilder().setRequest(request).setCatalogVersion(catalog.version());
    long patience =
        Math.min(2 * Topologies.leaseNanos(catalog.topology()), deadline - Monotonic.now());
    network
        .call(via, Frame.newBuilder().setControlCall(call), patience)
        .whenComplete(
            (answer, failure) -> {
              if (answer != null && answer.getControlReply().hasResponse()) {
                cache.accept(answer.getControlReply().getChangesList(), 0);
                response.complete(answer.getControlReply().getResponse());
                return;
              }
              boolean maybeApplied =
                  unknown || failure == null || PeerException.maybeDelivered(failure);
              if (Monotonic.now() >= deadline || cutOff()) {
                String why = "The control plane has no leader that this node can reach.";
                response.complete(
                    (maybeApplied && request.hasId()
                            ? OrreryException.timeout(why)
                            : OrreryException.unavailable(why))
                        .toResponse());
              } else {
                timer.schedule(
                    () -> attempt(request, response, deadline, maybeApplied),
                    RETRY_MILLIS,
                    TimeUnit.MILLISECONDS);
              }
            });
  }
}
