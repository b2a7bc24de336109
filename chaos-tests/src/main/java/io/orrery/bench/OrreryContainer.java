package io.orrery.bench;

import static com.google.common.base.Verify.verify;
import static com.google.common.base.Verify.verifyNotNull;

import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.Patch;
import io.orrery.client.Query;
import io.orrery.proto.api.ConsistencyLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Drives Orrery as an application would, in a database of its own that it deletes afterwards. */
final class OrreryContainer implements Store {
  private final OrreryClient client;
  private final BenchSettings settings;
  private final Database database;
  private final Container container;
  private final BulkWriter bulk;
  private final String beforeLoad;

  OrreryContainer(OrreryClient client, BenchSettings settings) {
    this.client = client;
    this.settings = settings;
    this.database = client.createDatabase("bench-" + UUID.randomUUID()).execute();
    try {
      container = createContainer("items", Documents.KEY_PATH);
      bulk = container.bulkWriter().execute();
      beforeLoad = container.changes().allVersionsAndDeletes().firstPage().execute().continuation();
    } catch (RuntimeException e) {
      database.drop().execute();
      throw e;
    }
  }

  @Override
  public CompletableFuture<?> create(int lane, long number, byte[] json) {
    return container.create(json).minimal().executeAsync().thenAccept(OrreryContainer::checkNew);
  }

  @Override
  public CompletableFuture<?> createAll(int lane, List<byte[]> documents) {
    return CompletableFuture.allOf(
        documents.stream()
            .map(json -> verifyNotNull(bulk.offer(container.create(json))))
            .map(answer -> answer.thenAccept(OrreryContainer::checkNew))
            .toArray(CompletableFuture[]::new));
  }

  @Override
  public CompletableFuture<?> set(int lane, long number, String field, String value) {
    return container
        .patch(Documents.id(number), keyOf(number), Patch.create().set("/" + field, value))
        .minimal()
        .executeAsync();
  }

  @Override
  public CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level) {
    return container
        .read(Documents.id(number), keyOf(number))
        .consistency(level)
        .executeAsync()
        .thenApply(answer -> answer.item().bytes());
  }

  @Override
  public CompletableFuture<List<byte[]>> query(int lane, Queries.Kind kind, long parameter) {
    Query query =
        container.query(kind.sql).with("@n", parameter).consistency(ConsistencyLevel.SESSION);
    return rest(query, "", new ArrayList<>());
  }

  @Override
  public ClosedLoop.Source source(Workload workload, Sources common) {
    Documents documents = settings.documents();
    return switch (workload) {
      case FEED -> new FeedLoads.Rereader(container.changes(), "", documents, common.sent());
      case FULL_FEED ->
          new FeedLoads.Rereader(
              container.changes().allVersionsAndDeletes(), beforeLoad, documents, common.sent());
      case PROCESSOR ->
          new FeedLoads.Relay(
              createContainer("relayed-" + UUID.randomUUID(), Documents.KEY_PATH),
              createContainer("leases-" + UUID.randomUUID(), "/id"),
              documents);
      case PATCH, BATCH, PROCEDURE ->
          new Transactions(
              workload,
              createContainer("changed-" + UUID.randomUUID(), Documents.KEY_PATH),
              documents,
              settings.lanes(workload));
      default ->
          settings.api() == Api.REST ? overRest(workload, common) : common.of(workload, this);
    };
  }

  @Override
  public void close() {
    database.drop().execute();
  }

  private ClosedLoop.Source overRest(Workload workload, Sources common) {
    Driver rest =
        new RestDriver(
            client.account().execute().getRegions(0).getEndpoint(),
            client.credentials(),
            "dbs/" + database.id() + "/colls/" + container.id(),
            container.sessionToken(),
            settings.concurrency());
    return common.basic(workload, rest).closing(rest);
  }

  private Container createContainer(String id, String keyPath) {
    return database
        .createContainer(ContainerSpec.of(id, keyPath).withCapacity(Capacity.SERVERLESS))
        .execute();
  }

  private static Key keyOf(long number) {
    return Key.of(Documents.key(number));
  }

  private static void checkNew(ItemResponse answer) {
    verify(answer.status() == 201, "A create gave %s", answer.status());
  }

  private static CompletableFuture<List<byte[]>> rest(Query query, String from, List<byte[]> rows) {
    return query
        .page(from)
        .executeAsync()
        .thenCompose(
            page -> {
              page.items().forEach(row -> rows.add(row.bytes()));
              return page.hasMore()
                  ? rest(query, page.continuation(), rows)
                  : CompletableFuture.completedFuture(rows);
            });
  }
}
