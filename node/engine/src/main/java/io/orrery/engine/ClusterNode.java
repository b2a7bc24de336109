package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.control.Catalog;
import io.orrery.control.ControlAgent;
import io.orrery.control.Founding;
import io.orrery.engine.monitoring.NodeReading;
import io.orrery.engine.monitoring.RequestObserver;
import io.orrery.model.Keyring;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.replication.NodeResources;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.net.PeerTls;
import io.orrery.replication.net.SimulatedLinks;
import io.orrery.replication.partition.Evaluator;
import io.orrery.script.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node of a cluster, and the engine that answers any request made to it. */
public final class ClusterNode implements Engine, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterNode.class);

  private static final long CHORE_MILLIS = 250;

  private final ControlAgent agent;
  private final Routes routes;
  private final Relay relay;
  private final ItemOperations items;
  private final BatchOperations batches;
  private final ChangeOperations changes;
  private final ScriptOperations scripts;
  private final FeedOperations feeds;
  private final QueryOperations queries;
  private final CatalogOperations resources;
  private final AdminOperations admin;
  private final OfferOperations offers;
  private final SplitOperations splits;
  private final PartitionRoutes hosted;
  private final SharedSpending spending;
  private final RequestObserver observer = new RequestObserver();
  private @Nullable ScheduledFuture<?> chores;
  private final String configuredKey;
  private final UserOperations users;
  private final AuditLog audit;
  private volatile Access access;
  private volatile boolean closed;

  private ClusterNode(NodeSettings settings, NodeResources shared) throws IOException {
    Sandbox sandbox = shared.single(Sandbox.class, Sandbox::new);
    hosted = new PartitionRoutes(this::catalog, settings.tuning().quotas(), this::tellSpending);
    Evaluator evaluator = new ItemEvaluator(hosted, sandbox, this::nowMillis);
    agent =
        new ControlAgent(
            new ControlAgent.Setup(
                settings.self(),
                settings.folder(),
                new Founding(settings.seeds(), settings.policy(), settings.wan()),
                PeerTls.load(settings.peerCertificate(), settings.peerKey()),
                new SimulatedLinks(settings.wan(), settings.faults()),
                settings.tuning()),
            shared,
            evaluator);
    configuredKey = settings.accountKey();
    Peers peers = new Peers(agent);
    spending = new SharedSpending(agent, hosted);
    Router router = new Router(agent, evaluator, peers, shared.timer());
    routes = new Routes(agent.cache(), agent.link());
    relay = new Relay(agent, request -> serve(request, Entrance.REGION, () -> false));
    items = new ItemOperations(router, shared.readers());
    batches = new BatchOperations(router, shared.readers());
    changes = new ChangeOperations(router);
    feeds = new FeedOperations(router);
    resources = new CatalogOperations(agent.cache(), agent.link(), routes, router);
    users = new UserOperations(this::access, routes, resources);
    audit = new AuditLog(agent, settings.folder(), shared.workers());
    access = new Access(Catalog.EMPTY, Keyring.EMPTY, audit::record);
    queries = new QueryOperations(agent.cache(), routes, router, feeds, users, shared, sandbox);
    scripts = new ScriptOperations(routes, router, resources, sandbox, shared.scripts());
    offers = new OfferOperations(agent.cache(), agent.link(), routes, router);
    splits = new SplitOperations(agent, routes, router, settings.tuning().quotas(), shared.timer());
    admin =
        new AdminOperations(
            agent,
            routes,
            router,
            splits,
            peers,
            new KeyOperations(agent, this::access, routes, resources),
            audit,
            new Diagnostics(agent, observer.costs(), shared.readers()),
            new TrafficReport(agent, observer),
            shared);
  }

  /** Returns once the node listens for its peers; it joins the cluster in the background. */
  public static ClusterNode start(NodeSettings settings, NodeResources shared) throws IOException {
    ClusterNode node = new ClusterNode(settings, shared);
    node.agent.start(settings.bind());
    node.chores =
        shared
            .timer()
            .scheduleWithFixedDelay(
                node::doChores, CHORE_MILLIS, CHORE_MILLIS, TimeUnit.MILLISECONDS);
    return node;
  }

  /** Completes once the node has joined, holds its lease, and its replicas know their leaders. */
  public CompletableFuture<Void> ready() {
    return agent.ready();
  }

  @Override
  public CompletableFuture<Response> execute(Request request, Entrance entrance) {
    long startedAt = System.nanoTime();
    return observer.watch(request, startedAt, answer(request, entrance));
  }

  /** The node's state for its metrics. It reads the disk. */
  public NodeReading reading() {
    return NodeReading.of(agent, observer, isReady());
  }

  public boolean isReady() {
    return ready().isDone() && !dropsClients();
  }

  private CompletableFuture<Response> answer(Request request, Entrance entrance) {
    try {
      if (request.hasQuery()) {
        return cancellable(request, entrance);
      }
      return serve(request, entrance, () -> false);
    } catch (RuntimeException e) {
      return completedFuture(explain(e));
    }
  }

  @Override
  public Access access() {
    Access known = access;
    Catalog catalog = catalog();
    if (known.catalog().version() != catalog.version()) {
      known = known.following(catalog, configuredKey);
      access = known;
    }
    return known;
  }

  @Override
  public boolean dropsClients() {
    PeerNetwork network = agent.network();
    return closed || SimulatedLinks.dropsClients(network.links().table(), network.self());
  }

  @Override
  public void close() {
    closed = true;
    if (chores != null) {
      chores.cancel(false);
    }
    agent.close();
    audit.close();
  }

  private Catalog catalog() {
    return agent.cache().catalog();
  }

  private long nowMillis() {
    return agent.clock().millis();
  }

  private CompletableFuture<Response> cancellable(Request request, Entrance entrance) {
    CompletableFuture<Response> result = new CompletableFuture<>();
    serve(request, entrance, result::isCancelled).thenAccept(result::complete);
    return result;
  }

  private void tellSpending(long budget) {
    spending.tell(List.of(budget));
  }

  private void doChores() {
    try {
      spending.tell(hosted.budgets().keySet());
      splits.splitIfDue();
    } catch (RuntimeException e) {
      // The timer would otherwise never run this again.
      LOG.error("a node failed in its periodic work", e);
    }
  }

  private CompletableFuture<Response> serve(
      Request request, Entrance entrance, BooleanSupplier cancelled) {
    return dispatch(request, entrance, cancelled)
        .exceptionallyCompose(
            failure ->
                cause(failure) instanceof Moved moved
                    ? completedFuture(moved.reroute(request))
                        .thenCompose(again -> serve(again, entrance, cancelled))
                        .exceptionally(ClusterNode::explain)
                    : completedFuture(explain(failure)));
  }

  static @Nullable Throwable cause(Throwable failure) {
    return failure instanceof CompletionException ? failure.getCause() : failure;
  }

  private CompletableFuture<Response> dispatch(
      Request request, Entrance entrance, BooleanSupplier cancelled) {
    if (closed || agent.cache().catalog().version() == 0) {
      throw request.getRetry()
          ? OrreryException.timeout("The node is not part of a running cluster.")
          : OrreryException.unavailable("The node is not part of a running cluster.");
    }
    if (!request.getRelayTo().isEmpty()) {
      return relay.send(request);
    }
    Target target = request.getTarget();
    return switch (request.getOperationCase()) {
      case READ_ITEM -> routes.in(target, route -> items.read(request, entrance, route));
      case WRITE_ITEM ->
          routes.in(
              target,
              route ->
                  ScriptOperations.hasTriggers(request.getWriteItem())
                      ? scripts.writeWithTriggers(request, entrance, route)
                      : items.write(request, entrance, route));
      case BATCH -> routes.in(target, route -> batches.write(request, entrance, route));
      case READ_MANY -> routes.in(target, route -> batches.read(request, entrance, route));
      case DELETE_BY_KEY -> routes.in(target, route -> items.deleteByKey(request, entrance, route));
      case READ_CHANGES -> routes.in(target, route -> changes.read(request, entrance, route));
      case OFFER -> offers.execute(request);
      case SCRIPT -> scripts.manage(request);
      case RUN_PROCEDURE -> scripts.run(request, entrance);
      case READ_FEED -> routes.in(target, route -> feeds.items(request, entrance, route));
      case CONFLICT -> routes.in(target, route -> feeds.conflicts(request, entrance, route));
      case READ_RANGES ->
          routes.in(target, route -> completedFuture(resources.ranges(request, route)));
      case DATABASE -> resources.database(request);
      case CONTAINER -> container(request);
      case QUERY -> queries.execute(request, entrance, cancelled);
      case READ_ACCOUNT -> completedFuture(resources.account());
      case USER -> users.user(request);
      case PERMISSION -> users.permission(request);
      case ADMIN -> admin.execute(request);
      case OPERATION_NOT_SET -> throw OrreryException.badRequest("The request names no operation.");
    };
  }

  private CompletableFuture<Response> container(Request request) {
    CompletableFuture<Response> answer = resources.container(request);
    return !request.getContainer().getWithIndexProgress()
        ? answer
        : answer.thenCompose(
            found ->
                found.getStatus() != 200
                    ? completedFuture(found)
                    : routes.in(
                        request.getTarget(),
                        route -> queries.withIndexProgress(request, route, found)));
  }

  static Response explain(Throwable failure) {
    Throwable cause = cause(failure);
    if (cause instanceof OrreryException known) {
      return known.toResponse();
    }
    if (cause instanceof Refusal refusal) {
      return refusal.response();
    }
    if (cause instanceof Moved) {
      return OrreryException.conflict("The partition has just been split.").toResponse();
    }
    if (cause instanceof RejectedExecutionException) {
      return Refusal.throttled("The node is overloaded.").response();
    }
    LOG.error("a request failed unexpectedly", cause);
    return new OrreryException(500, 0, "The request failed unexpectedly. The node's log says why.")
        .toResponse();
  }
}
