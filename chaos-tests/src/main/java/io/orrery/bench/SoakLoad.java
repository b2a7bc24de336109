package io.orrery.bench;

import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.Key;
import io.orrery.client.Operation;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Patch;
import io.orrery.client.Script;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * A mix of every kind of request over a fixed set of items, so that the data itself does not grow.
 */
final class SoakLoad {
  private static final int ITEMS = 1000;
  private static final Documents DOCUMENTS = new Documents(1, 8192);
  private static final String PROCEDURE =
      "function (id) { __.readDocument(__.getAltLink() + '/docs/' + id, (error, item) => { if (item) __.upsertDocument(__.getAltLink(), item); }); }";

  private final OrreryClient.Builder connection;
  private final Database database;
  private final Container items;
  private final Random random = new Random(1);
  private volatile String feedPosition = "";

  SoakLoad(OrreryClient.Builder connection, Database database) {
    this.connection = connection;
    this.database = database;
    items = database.createContainer(spec("items").withItemTtlOnly()).execute();
    items.scripts().create(Script.procedure("rewrite", PROCEDURE)).execute();
    for (int number = 0; number < ITEMS; number++) {
      items.upsert(DOCUMENTS.json(number)).execute();
    }
  }

  /** Starts one request. An item may have been deleted, so 404 is no failure. */
  CompletableFuture<Boolean> next() {
    return start(random.nextInt(100), random.nextInt(ITEMS))
        .handle((done, failure) -> failure == null || isNotFound(failure));
  }

  /** What applications do now and then: connect, make a container, use it, drop it and leave. */
  void visit() {
    try (OrreryClient visitor = connection.build()) {
      Container passing =
          visitor.database(database.id()).createContainer(spec("passing")).execute();
      passing.upsert(DOCUMENTS.json(0)).execute();
      passing.drop().execute();
    }
  }

  private CompletableFuture<?> start(int percentile, int number) {
    String id = Documents.id(number);
    Key key = Key.of(Documents.key(number));
    if (percentile < 5) {
      return items
          .changes()
          .page(feedPosition)
          .executeAsync()
          .thenAccept(page -> feedPosition = page.continuation());
    }
    Operation<?> operation;
    if (percentile < 45) {
      operation = items.read(id, key);
    } else if (percentile < 70) {
      operation = items.upsert(DOCUMENTS.json(number));
    } else if (percentile < 75) {
      operation = items.patch(id, key, Patch.create().increment("/f9", 1));
    } else if (percentile < 80) {
      operation = items.delete(id, key);
    } else if (percentile < 84) {
      operation =
          items.upsert(Map.of("id", "brief" + number, "pk", Documents.key(number), "ttl", 5));
    } else if (percentile < 88) {
      operation =
          items.batch(key).add(items.upsert(DOCUMENTS.json(number))).add(items.read(id, key));
    } else if (percentile < 97) {
      operation =
          items
              .query("SELECT * FROM c WHERE c.f8 = @group")
              .with("@group", number / Documents.GROUP_SIZE)
              .firstPage();
    } else if (percentile < 99) {
      operation = items.query("SELECT TOP 5 c.id FROM c ORDER BY c.f9 DESC").firstPage();
    } else {
      operation = items.runProcedure("rewrite", key, id);
    }
    return operation.executeAsync();
  }

  private static boolean isNotFound(Throwable failure) {
    OrreryException refusal = OrreryException.in(failure);
    return refusal != null && refusal.isNotFound();
  }

  private static ContainerSpec spec(String id) {
    return ContainerSpec.of(id, Documents.KEY_PATH).withCapacity(Capacity.SERVERLESS);
  }
}
