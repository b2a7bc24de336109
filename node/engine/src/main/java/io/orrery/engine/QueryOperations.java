package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import com.google.protobuf.ByteString;
import io.orrery.control.Catalog;
import io.orrery.control.CatalogCache;
import io.orrery.control.Provisions;
import io.orrery.model.Containers;
import io.orrery.model.Databases;
import io.orrery.model.OrreryException;
import io.orrery.model.Provision;
import io.orrery.model.ResourceIds;
import io.orrery.model.Scripts;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.catalog.Database;
import io.orrery.protocol.Topologies;
import io.orrery.query.Page;
import io.orrery.query.Query;
import io.orrery.replication.NodeResources;
import io.orrery.script.Sandbox;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Queries over items, conflicts, containers and databases, and the progress of index rebuilds. */
final class QueryOperations {
  private static final int MAX_CONFLICT_BYTES = 32 << 20;

  private final CatalogCache cache;
  private final Routes routes;
  private final Router router;
  private final FeedOperations feeds;
  private final UserOperations users;
  private final Executor pool;
  private final Executor scriptPool;
  private final Sandbox sandbox;

  /** Parsing and merging run in the pool, since they are too slow for an event loop. */
  QueryOperations(
      CatalogCache cache,
      Routes routes,
      Router router,
      FeedOperations feeds,
      UserOperations users,
      NodeResources resources,
      Sandbox sandbox) {
    this.cache = cache;
    this.routes = routes;
    this.router = router;
    this.feeds = feeds;
    this.users = users;
    this.sandbox = sandbox;
    pool = resources.readers();
    scriptPool = resources.scripts();
  }

  CompletableFuture<Response> execute(
      Request request, Engine.Entrance entrance, BooleanSupplier cancelled) {
    return switch (request.getQuery().getSubject()) {
      case ITEMS ->
          routes.in(request.getTarget(), route -> items(request, entrance, route, cancelled));
      case CONFLICTS ->
          routes.in(
              request.getTarget(),
              route -> conflicts(request, entrance, route, "", new ArrayList<>()));
      // An SDK asks this way whether something exists, so the node's copy must not be behind.
      case CONTAINERS ->
          routes.refreshed(catalog -> supplyAsync(() -> containers(request, catalog), pool));
      case DATABASES ->
          routes.refreshed(catalog -> supplyAsync(() -> databases(request, catalog), pool));
      case SCRIPTS ->
          routes.refreshed(
              catalog ->
                  routes.in(
                      request.getTarget(),
                      route -> supplyAsync(() -> scripts(request, route), pool)));
      case OFFERS ->
          routes.refreshed(
              catalog ->
                  supplyAsync(
                      () ->
                          over(
                              request,
                              Provisions.all(catalog).stream().map(Provision::render).toList(),
                              Response.newBuilder()),
                      pool));
      case USERS, PERMISSIONS ->
          routes.refreshed(
              catalog ->
                  supplyAsync(
                      () -> over(request, users.subjectOf(request, catalog), Response.newBuilder()),
                      pool));
      case UNRECOGNIZED -> throw OrreryException.badRequest("The query's subject is unknown.");
    };
  }

  /** Adds to a container's description how far its partitions are towards its indexing policy. */
  CompletableFuture<Response> withIndexProgress(Request request, Route route, Response container) {
    Request probe = Request.newBuilder().setTarget(request.getTarget()).build();
    CompletableFuture<Integer> total = completedFuture(0);
    for (Route.Range range : route.ranges()) {

      total =
          total.thenCombine(
              router.probe(probe, route, range),
              (sum, served) -> sum + served.reply().getIndexProgress());
    }
    return total.thenApply(
        sum -> container.toBuilder().setIndexProgress(sum / route.ranges().size()).build());
  }

  private CompletableFuture<Response> items(
      Request request, Engine.Entrance entrance, Route route, BooleanSupplier cancelled) {
    // A replica that is silent for two thirds of a lease is given up on.
    long slice = TimeUnit.NANOSECONDS.toMillis(Topologies.leaseNanos(cache.catalog().topology()));
    ScriptFunctions functions = new ScriptFunctions(sandbox, route);
    Executor merger = task -> (functions.areNamed() ? scriptPool : pool).execute(task);
    ItemQuery.Means means =
        new ItemQuery.Means(router, merger, Math.min(slice / 4, 1000), cancelled, functions);
    return supplyAsync(
            () -> {
              ItemQuery query = new ItemQuery(means, request, entrance, route);
              return functions.areNamed()
                  ? supplyAsync(query::start, scriptPool)
                      .thenCompose(page -> page)
                      .whenComplete((page, failure) -> functions.close())
                  : query.start();
            },
            pool)
        .thenCompose(page -> page);
  }

  /** The conflicts feed has no index, so all of it is gathered first. */
  private CompletableFuture<Response> conflicts(
      Request request, Engine.Entrance entrance, Route route, String from, List<ByteString> found) {
    Request.Builder list = request.toBuilder();
    list.getConflictBuilder()
        .getListBuilder()
        .mergeFrom(request.getQuery().getScope())
        .getPageBuilder()
        .setMaxItems(-1)
        .setContinuation(from);
    return feeds
        .conflicts(list.build(), entrance, route)
        .thenComposeAsync(
            page -> {
              found.addAll(page.getItemsList());
              if (found.stream().mapToLong(ByteString::size).sum() > MAX_CONFLICT_BYTES) {
                throw OrreryException.badRequest(
                    "There are over 32 MB of conflicts, too many to query. Read the feed instead.");
              }
              return page.getContinuation().isEmpty()
                  ? completedFuture(over(request, found, page.toBuilder().clearItems()))
                  : conflicts(request, entrance, route, page.getContinuation(), found);
            },
            pool);
  }

  private static Response containers(Request request, Catalog catalog) {
    Database database = catalog.requireDatabase(request.getTarget(), true);
    return over(
        request,
        catalog.containersOf(database).stream().map(Containers::render).toList(),
        Response.newBuilder().setOwnerRid(ResourceIds.database(database.getNumber())));
  }

  private static Response scripts(Request request, Route route) {
    return over(
        request,
        Scripts.all(route.container(), request.getQuery().getScriptKind()).stream()
            .map(script -> Scripts.render(route.container(), script))
            .toList(),
        route.response(request, 200));
  }

  private static Response databases(Request request, Catalog catalog) {
    return over(
        request,
        catalog.databases().stream().map(Databases::render).toList(),
        Response.newBuilder());
  }

  private static Response over(Request request, List<ByteString> all, Response.Builder response) {
    QueryOperation operation = request.getQuery();
    Query query = Query.prepare(operation.getText(), operation.getParameters());
    if (operation.getMode() == QueryOperation.Mode.PLAN) {
      return response.setStatus(200).setBody(ByteString.copyFromUtf8(query.planJson(null))).build();
    }
    Page page =
        query.runOver(
            all,
            FeedOperations.pageSize(operation.getScope().getPage()),
            operation.getScope().getPage().getContinuation());
    return response
        .setStatus(200)
        .addAllItems(page.rows())
        .setContinuation(page.continuation())
        .build();
  }
}
