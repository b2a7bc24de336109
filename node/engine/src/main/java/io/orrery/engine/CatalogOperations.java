package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.orrery.control.Catalog;
import io.orrery.control.CatalogCache;
import io.orrery.control.ControlLink;
import io.orrery.model.Containers;
import io.orrery.model.Databases;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.model.ResourceIds;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.AccountRegion;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Policies;
import io.orrery.protocol.Topologies;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The account, databases, containers and ranges: read from the node's copy, changed by the control
 * plane.
 */
final class CatalogOperations {
  private final CatalogCache cache;
  private final ControlLink link;
  private final Routes routes;
  private final Router router;

  CatalogOperations(CatalogCache cache, ControlLink link, Routes routes, Router router) {
    this.cache = cache;
    this.link = link;
    this.routes = routes;
    this.router = router;
  }

  Response account() {
    Catalog catalog = cache.catalog();
    Topology topology = catalog.topology();
    boolean membersOnly = Policies.needsMembership(topology.getPromised().getLevel());
    Account.Builder account =
        Account.newBuilder()
            .setId(catalog.accountId())
            .setPolicy(topology.getPromised())
            .setWriteRegion(topology.getWriteRegion());
    topology.getRegionsList().stream()
        .filter(region -> region.getEstablished() && !region.getLeaving())
        .filter(region -> !membersOnly || region.getMembership() == Membership.MEMBER)
        .map(Region::getName)
        .sorted(Comparator.comparing(name -> !name.equals(topology.getWriteRegion())))
        .forEach(name -> account.addRegions(AccountRegion.newBuilder().setName(name)));
    Topologies.lastMember(topology).ifPresent(account::setLastMember);
    return Response.newBuilder().setStatus(200).setAccount(account).build();
  }

  CompletableFuture<Response> database(Request request) {
    ResourceOperation operation = request.getDatabase();
    Target target = request.getTarget();
    return switch (operation.getKind()) {
      case LIST ->
          completedFuture(
              list(
                      cache.catalog().databases(),
                      operation.getPage(),
                      Database::getNumber,
                      Databases::render)
                  .build());
      case READ ->
          whenPresent(
              c -> c.database(target) != null,
              c -> describe(request, c.requireDatabase(target, false), 200));
      case CREATE -> {
        Target created =
            Target.newBuilder().setDatabase(Databases.parseId(operation.getBody())).build();
        yield change(
            request,
            c -> completedFuture(describe(request, c.requireDatabase(created, false), 201)));
      }
      default ->
          change(request, c -> completedFuture(Response.newBuilder().setStatus(204).build()));
    };
  }

  CompletableFuture<Response> container(Request request) {
    ResourceOperation operation = request.getContainer();
    Target target = request.getTarget();
    return switch (operation.getKind()) {
      case LIST ->
          whenPresent(
              c -> c.database(target) != null, c -> containers(c, target, operation.getPage()));
      case READ ->
          whenPresent(c -> c.container(target) != null, c -> describe(request, c, target, 200));
      case CREATE -> {
        String id = Containers.parse(operation.getBody()).getId();
        yield change(request, c -> created(request, c, id));
      }
      case REPLACE -> change(request, c -> completedFuture(describe(request, c, target, 200)));
      default ->
          change(request, c -> completedFuture(Response.newBuilder().setStatus(204).build()));
    };
  }

  Response ranges(Request request, Route route) {
    Container container = route.container();
    Response.Builder response = route.response(request, 200);
    container
        .getPartitionsList()
        .forEach(p -> response.addItems(Containers.renderRange(container, p)));

    return response
        .setEtag("\"" + container.getNumber() + "-" + route.newestRangeId() + "\"")
        .build();
  }

  /** Answers once the partitions take requests, or have had their time to. */
  private CompletableFuture<Response> created(Request request, Catalog catalog, String id) {
    Database database = catalog.requireDatabase(request.getTarget(), true);
    Target target = Target.newBuilder().setDatabase(database.getId()).setContainer(id).build();
    Route route = routes.route(catalog, catalog.requireContainer(target, false));
    Request probe = Request.newBuilder().setTarget(target).build();
    CompletableFuture<?>[] probes =
        route.ranges().stream()
            .map(range -> router.probe(probe, route, range))
            .toArray(CompletableFuture<?>[]::new);
    Response response = describe(request, catalog, target, 201);
    return CompletableFuture.allOf(probes)
        .handle((done, failure) -> response)
        .completeOnTimeout(
            response, Limits.OPERATION_TIMEOUT.toMillis() / 2, TimeUnit.MILLISECONDS);
  }

  CompletableFuture<Response> change(
      Request request, Function<Catalog, CompletableFuture<Response>> then) {
    return link.call(request.toBuilder().setId(router.idOf(request)).build())
        .thenCompose(
            answer ->
                answer.getStatus() == 200 ? then.apply(cache.catalog()) : completedFuture(answer));
  }

  private CompletableFuture<Response> whenPresent(
      Predicate<Catalog> present, Function<Catalog, Response> answer) {
    Catalog catalog = cache.catalog();
    return present.test(catalog)
        ? completedFuture(answer.apply(catalog))
        : routes.refreshed(fresh -> completedFuture(answer.apply(fresh)));
  }

  private static Response describe(Request request, Database database, int status) {
    return Response.newBuilder()
        .setStatus(status)
        .setDatabase(request.getTarget().getByRid() ? database.getId() : "")
        .setBody(Databases.render(database))
        .setEtag(Databases.etag(database))
        .build();
  }

  private Response describe(Request request, Catalog catalog, Target target, int status) {
    Container container = catalog.requireContainer(target, false);
    return routes
        .route(catalog, container)
        .response(request, status)
        .setBody(Containers.render(container))
        .setEtag(Containers.etag(container))
        .build();
  }

  private static Response containers(Catalog catalog, Target target, Page page) {
    Database database = catalog.requireDatabase(target, true);
    return list(catalog.containersOf(database), page, Container::getNumber, Containers::render)
        .setOwnerRid(ResourceIds.database(database.getNumber()))
        .build();
  }

  /** The continuation is the number of the last resource given. */
  static <R> Response.Builder list(
      List<R> all, Page page, Function<R, Integer> number, Function<R, ByteString> render) {
    Integer after =
        page.getContinuation().isEmpty()
            ? Integer.valueOf(0)
            : Ints.tryParse(page.getContinuation());
    if (after == null) {
      throw OrreryException.badRequest("The continuation token was not made by this feed.");
    }
    Response.Builder response = Response.newBuilder().setStatus(200);
    int last = after;
    int bytes = 0;
    for (R resource : all) {
      if (number.apply(resource) <= after) {
        continue;
      }
      if (response.getItemsCount() >= FeedOperations.pageSize(page)
          || bytes > Limits.MAX_PAGE_BYTES / 2) {
        return response.setContinuation(Integer.toString(last));
      }
      ByteString json = render.apply(resource);
      response.addItems(json);
      bytes += json.size();
      last = number.apply(resource);
    }
    return response;
  }
}
