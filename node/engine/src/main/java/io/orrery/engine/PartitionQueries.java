package io.orrery.engine;

import io.orrery.control.Catalog;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionQuery;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.QueryPage;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.index.Coverage;
import io.orrery.query.index.IndexPolicy;
import io.orrery.replication.partition.Evaluator;
import io.orrery.storage.Records;
import io.orrery.storage.StorageException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A replica's side of queries: runs one page, and keeps the index in step with the catalog. */
final class PartitionQueries {
  private record Known(long version, Map<Long, Route> byPartition) {}

  private final Supplier<Catalog> catalog;
  private volatile Known known = new Known(-1, Map.of());

  PartitionQueries(Supplier<Catalog> catalog) {
    this.catalog = catalog;
  }

  PartitionReply.Builder run(PartitionCall call, Records records) {
    PartitionQuery asked = call.getQuery();
    Route route = route(call.getPartition());
    if (route == null || route.container().getVersion() < asked.getContainerVersion()) {
      return PartitionReply.newBuilder().setRedirect(PartitionReply.Redirect.BUSY);
    }
    QueryPage.Builder reply = QueryPage.newBuilder();
    try {
      Query query = Query.prepare(asked.getText(), asked.getParameters(), route.queryTarget());
      PageRequest request =
          new PageRequest(
              new KeyRange(asked.getMinEpk(), asked.getMaxEpk()),
              asked.getMaxItems(),
              asked.getContinuation(),
              asked.getResumeFilter(),
              Duration.ofMillis(asked.getMillis()),
              Thread.currentThread()::isInterrupted);
      Page page =
          records.read(
              partition ->
                  switch (asked.getRows()) {
                    case PARTIAL -> query.runPartial(partition, request);
                    case MERGEABLE -> query.runMergeable(partition, request);
                    default -> query.run(partition, request);
                  });
      reply
          .addAllRows(page.rows())
          .setContinuation(page.continuation())
          .setMetrics(QueryReports.message(page.metrics()));
    } catch (StorageException e) {
      throw e;
    } catch (RuntimeException e) {
      // Another replica would fail alike, so this is the answer.
      reply.setRefusal(ClusterNode.explain(e));
    }
    return PartitionReply.newBuilder().setQueryPage(reply);
  }

  PartitionReply.Builder progress(PartitionCall call, Records records) {
    return PartitionReply.newBuilder()
        .setIndexProgress(records.coverage().progressTowards(call.getIndexProgress()));
  }

  /** The next step towards the catalog's policy. A rebuild ends before another begins. */
  Commit.@Nullable Builder reindex(long partition, Evaluator.View view) {
    Route route = route(partition);
    if (route == null) {
      return null;
    }
    Coverage coverage = view.applied().coverage();
    IndexPolicy policy = route.indexPolicy();
    long version = route.container().getVersion();
    // A new leader's catalog may be older than the one that its predecessor followed.
    boolean outdated =
        version > coverage.state().getVersion()
            && !policy.source().equals(coverage.state().getPolicy());
    if (!outdated && !coverage.state().hasRebuild()) {
      return null;
    }
    IndexState next =
        view.applied().read(now -> now.nextStep(policy, version, view.newItemNumber()));
    return Commit.newBuilder().setIndex(next);
  }

  private @Nullable Route route(long partition) {
    Catalog latest = catalog.get();
    Known current = known;
    if (current.version() != latest.version()) {
      current = new Known(latest.version(), routes(latest, current));
      known = current;
    }
    return current.byPartition().get(partition);
  }

  private static Map<Long, Route> routes(Catalog catalog, Known before) {
    Map<Long, Route> routes = new HashMap<>();
    for (Container container : catalog.containers()) {
      Route old = before.byPartition().get(container.getPartitions(0).getId());
      Route route =
          old != null && old.container().getVersion() == container.getVersion()
              ? old
              : new Route(catalog.databaseOf(container), container);
      container.getPartitionsList().forEach(partition -> routes.put(partition.getId(), route));
    }
    return routes;
  }
}
