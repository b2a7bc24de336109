package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.control.Catalog;
import io.orrery.control.ControlAgent;
import io.orrery.model.OrreryException;
import io.orrery.model.ResourceIds;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.api.ExportPlan;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.Position;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Reads containers for a backup or a point-in-time restore, in the write region and free of charge.
 */
final class ExportOperations {
  /** The caller's clock may be a little ahead. */
  private static final long SKEW_MILLIS = 5000;

  private final ControlAgent agent;
  private final Routes routes;
  private final Delivery.Means means;
  private final DeletedSearch deleted;

  ExportOperations(ControlAgent agent, Routes routes, Delivery.Means means) {
    this.agent = agent;
    this.routes = routes;
    this.means = means;
    deleted = new DeletedSearch(agent.network());
  }

  CompletableFuture<Response> plan(Target target, long atMillis) {
    if (atMillis < 0 || atMillis > agent.clock().millis() + SKEW_MILLIS) {
      throw OrreryException.badRequest("The time must be in the past, by the cluster's clock.");
    }
    return routes.refreshed(
        catalog -> {
          if (target.getContainer().isEmpty()) {
            return completedFuture(
                live(
                    catalog,
                    catalog.databases(),
                    catalog.containers().stream()
                        .filter(each -> each.getRestoresAs().isEmpty())
                        .toList(),
                    atMillis));
          }
          Container container = catalog.container(target);
          if (container != null && (atMillis == 0 || container.getCreatedMillis() <= atMillis)) {
            return completedFuture(
                live(
                    catalog, List.of(catalog.databaseOf(container)), List.of(container), atMillis));
          }
          return deleted
              .find(catalog, target, atMillis)
              .thenApply(
                  found ->
                      plan(
                          catalog,
                          List.of(found.database()),
                          List.of(found.container()),
                          found.cursors()));
        });
  }

  CompletableFuture<Response> page(ExportCursor cursor) {
    if (!cursor.getNode().isEmpty()) {
      return deleted.page(cursor).thenApply(ExportOperations::answer);
    }
    // By _rid, so that a container of the same name cannot take its place.
    Target target =
        Target.newBuilder()
            .setByRid(true)
            .setDatabase(ResourceIds.database(cursor.getDatabase()))
            .setContainer(ResourceIds.container(cursor.getDatabase(), cursor.getContainer()))
            .build();
    return routes.in(
        target,
        route -> {
          List<ExportCursor> parts = cut(cursor, route);
          return parts.size() == 1
              ? read(parts.get(0), target, route)
              : completedFuture(answer(ExportPage.newBuilder().addAllNext(parts).build()));
        });
  }

  /** A cursor for the keys of one partition. */
  static ExportCursor.Builder cursor(Container container, Partition partition, long atMillis) {
    return ExportCursor.newBuilder()
        .setDatabase(container.getDatabase())
        .setContainer(container.getNumber())
        .setStart(Route.bound(partition.getMinInclusive()))
        .setEnd(Route.bound(partition.getMaxExclusive()))
        .setAtMillis(atMillis);
  }

  /** The halves of a split share their parent's log, so each can go on from where that was. */
  private static List<ExportCursor> cut(ExportCursor cursor, Route route) {
    List<ExportCursor> parts =
        route.ranges().stream()
            .map(new Span(cursor.getStart(), cursor.getEnd())::within)
            .filter(part -> !part.isEmpty())
            .map(part -> cursor.toBuilder().setStart(part.start()).setEnd(part.end()).build())
            .toList();
    if (parts.isEmpty()) {
      throw OrreryException.badRequest("The export's cursor holds no keys.");
    }
    return parts;
  }

  /**
   * Whatever the account's level, it reads as a session does. The first page has no token, and so
   * comes from the write leader. The rest come from a replica that has all that was seen so far.
   */
  private CompletableFuture<Response> read(ExportCursor cursor, Target target, Route route) {
    Route.Range range = route.rangeOf(cursor.getStart());
    PartitionCall.Builder call =
        PartitionCall.newBuilder()
            .setPartition(range.partition().getId())
            .setLevel(ConsistencyLevel.SESSION)
            .setFailOnLostSession(true)
            .setExportItems(cursor);
    if (cursor.hasSeen()) {
      call.addSession(
          Position.newBuilder()
              .setEpoch(cursor.getSeen().getEpoch())
              .setLsn(cursor.getSeen().getLsn()));
    }
    return new Delivery(means, target, range, call, Engine.Entrance.ACCOUNT, false)
        .start()
        .thenApply(
            delivered -> {
              PartitionReply reply = delivered.reply();
              ExportPage.Builder page = reply.getExportPage().toBuilder();
              if (reply.getRedirect() == PartitionReply.Redirect.SESSION_LOST) {
                page.setObstacle("A failover has lost writes that were being read.");
              }
              Position seen = reply.getPosition();
              page.getNextBuilderList()
                  .forEach(
                      next ->
                          next.getSeenBuilder().setEpoch(seen.getEpoch()).setLsn(seen.getLsn()));
              return answer(page.build());
            });
  }

  private static Response live(
      Catalog catalog, List<Database> databases, List<Container> containers, long atMillis) {
    return plan(
        catalog,
        databases,
        containers,
        containers.stream()
            .flatMap(
                container ->
                    container.getPartitionsList().stream()
                        .map(partition -> cursor(container, partition, atMillis).build()))
            .toList());
  }

  private static Response plan(
      Catalog catalog,
      List<Database> databases,
      List<Container> containers,
      List<ExportCursor> cursors) {
    CatalogChange.Builder part = CatalogChange.newBuilder().setAccountId(catalog.accountId());
    for (Database database : databases) {
      part.addDatabasesBuilder()
          .setNumber(database.getNumber())
          .setId(database.getId())
          .setThroughput(database.getThroughput());
      part.addAllUsers(catalog.usersOf(database));
    }
    containers.forEach(container -> part.addContainers(container.toBuilder().clearPartitions()));
    return success(
        AdminResponse.newBuilder()
            .setExportPlan(
                ExportPlan.newBuilder()
                    .setCatalog(part.build().toByteString())
                    .addAllCursors(cursors)));
  }

  private static Response answer(ExportPage page) {
    if (!page.getObstacle().isEmpty()) {
      throw new OrreryException(409, 9010, page.getObstacle());
    }
    return success(AdminResponse.newBuilder().setExportPage(page));
  }

  static Response success(AdminResponse.Builder answer) {
    return Response.newBuilder().setStatus(200).setAdmin(answer).build();
  }
}
