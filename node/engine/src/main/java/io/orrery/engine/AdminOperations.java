package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.control.ControlAgent;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** An operator's requests. The control plane records each change; this waits to see it through. */
final class AdminOperations {
  private static final Duration CHANGE_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration COPY_TIMEOUT = Duration.ofMinutes(30);
  private static final Duration REGISTRATION_TIMEOUT = Duration.ofSeconds(5);
  private static final long POLL_MILLIS = 25;

  private final ControlAgent agent;
  private final Router router;
  private final FaultInjector faults;
  private final Verifier verifier;
  private final SplitOperations splits;
  private final UsageReport usage;
  private final KeyOperations keys;
  private final AuditLog audit;
  private final ExportOperations exports;
  private final RestoreOperations restores;
  private final Diagnostics diagnostics;
  private final TrafficReport traffic;
  private final ScheduledExecutorService timer;

  AdminOperations(
      ControlAgent agent,
      Routes routes,
      Router router,
      SplitOperations splits,
      Peers peers,
      KeyOperations keys,
      AuditLog audit,
      Diagnostics diagnostics,
      TrafficReport traffic,
      NodeResources shared) {
    this.keys = keys;
    this.audit = audit;
    this.splits = splits;
    this.diagnostics = diagnostics;
    this.traffic = traffic;
    this.agent = agent;
    this.router = router;
    timer = shared.timer();
    usage = new UsageReport(routes, peers);
    exports = new ExportOperations(agent, routes, new Delivery.Means(agent, peers, timer));
    restores = new RestoreOperations(agent.link(), routes, router, shared.readers());
    faults = new FaultInjector(agent);
    verifier = new Verifier(agent, routes, router, timer);
  }

  CompletableFuture<Response> execute(Request request) {
    AdminRequest admin = request.getAdmin();
    return switch (admin.getKindCase()) {
      case STATUS -> status();
      case FAULT -> faults.inject(admin.getFault());
      case VERIFY -> verifier.verify(request.getTarget());
      case FAILOVER ->
          change(
              request,
              CHANGE_TIMEOUT,
              status -> failedOver(status, admin.getFailover().getRegion()));
      case CONFIGURE -> change(request, CHANGE_TIMEOUT, status -> !topology().hasTarget());
      case ADD_REGION -> addRegion(request, admin.getAddRegion());
      case REMOVE_REGION ->
          change(
              request,
              CHANGE_TIMEOUT,
              status -> !agent.cache().catalog().involves(admin.getRemoveRegion()));
      case SPLIT ->
          splits
              .split(request)
              .thenCompose(
                  answer -> answer.getStatus() == 200 ? status() : completedFuture(answer));
      case DRAIN ->
          change(
              request,
              COPY_TIMEOUT,
              status ->
                  admin.getDrain().getUndo()
                      || !agent.cache().catalog().usesNode(admin.getDrain().getNode()));
      case USAGE -> usage.gather(agent.cache().catalog(), request.getTarget());
      case LIST_KEYS -> keys.list();
      case SET_KEY -> keys.set(request);
      case READ_AUDIT -> audit.read(admin.getReadAudit());
      case PLAN_EXPORT -> exports.plan(request.getTarget(), admin.getPlanExport().getAtMillis());
      case EXPORT_ITEMS -> exports.page(admin.getExportItems());
      case RESTORE_ITEMS -> restores.write(request);
      case FINISH_RESTORE -> restores.finish(request);
      case DIAGNOSTICS -> diagnostics.gather();
      case TRAFFIC -> traffic.gather();
      case KIND_NOT_SET -> throw OrreryException.badRequest("The admin request is empty.");
    };
  }

  private CompletableFuture<Response> addRegion(Request request, String region) {
    // Its nodes may have been started a moment ago.
    Predicate<ClusterStatus> registered =
        status ->
            status.getNodesList().stream()
                .anyMatch(node -> node.getRegion().equals(region) && node.getUp());
    return await(registered, REGISTRATION_TIMEOUT)
        .thenCompose(
            waited ->
                change(
                    request,
                    COPY_TIMEOUT,
                    status -> Topologies.membership(topology(), region) == Membership.MEMBER));
  }

  private boolean failedOver(ClusterStatus status, String region) {
    Topology topology = topology();
    if (region.equals(topology.getHandoverTo()) || region.equals(topology.getForceTo())) {
      return false;
    }
    if (!region.equals(topology.getWriteRegion())) {
      throw OrreryException.conflict(
          "The failover was called off, because %s did not catch up in time. %s still takes the writes."
              .formatted(region, topology.getWriteRegion()));
    }
    return status.getWriteRegion().equals(region)
        && status.getPartitionsList().stream()
            .flatMap(partition -> partition.getRegionsList().stream())
            .filter(set -> set.getRegion().equals(region))
            .allMatch(
                set -> !set.getLeader().isEmpty() && set.getEpoch() >= topology.getWriterSince());
  }

  private CompletableFuture<Response> change(
      Request request, Duration timeout, Predicate<ClusterStatus> done) {
    return agent
        .link()
        .call(request.toBuilder().setId(router.idOf(request)).build())
        .thenCompose(
            answer -> answer.getStatus() == 200 ? await(done, timeout) : completedFuture(answer));
  }

  private CompletableFuture<Response> await(Predicate<ClusterStatus> done, Duration timeout) {
    CompletableFuture<Response> result = new CompletableFuture<>();
    poll(done, Monotonic.now(), timeout, result);
    return result;
  }

  private void poll(
      Predicate<ClusterStatus> done,
      long startedAt,
      Duration timeout,
      CompletableFuture<Response> result) {
    status()
        .thenAccept(
            answer -> {
              long waited = Monotonic.now() - startedAt;
              if (answer.getStatus() == 200 && done.test(answer.getAdmin().getStatus())) {
                result.complete(answer);
              } else if (waited > timeout.toNanos()) {
                throw OrreryException.timeout(
                    "The change is recorded and still under way. The status shows how far it is.");
              } else {
                long pause =
                    Math.min(1000, POLL_MILLIS + TimeUnit.NANOSECONDS.toMillis(waited) / 50);
                timer.schedule(
                    () -> poll(done, startedAt, timeout, result), pause, TimeUnit.MILLISECONDS);
              }
            })
        .exceptionally(
            failure -> {
              result.completeExceptionally(failure);
              return null;
            });
  }

  private CompletableFuture<Response> status() {
    Request ask =
        Request.newBuilder()
            .setAdmin(AdminRequest.newBuilder().setStatus(Nothing.getDefaultInstance()))
            .build();
    return agent
        .link()
        .call(ask)
        .thenApply(
            answer -> {
              Response.Builder response = answer.toBuilder();
              if (answer.hasAdmin()) {
                response
                    .getAdminBuilder()
                    .getStatusBuilder()
                    .addAllFaults(agent.network().links().table().getFaultsList());
              }
              return response.build();
            });
  }

  private Topology topology() {
    return agent.cache().catalog().topology();
  }
}
