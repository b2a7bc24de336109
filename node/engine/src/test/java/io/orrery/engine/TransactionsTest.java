package io.orrery.engine;

import static io.orrery.engine.TestContainer.create;
import static io.orrery.engine.TestContainer.json;
import static io.orrery.engine.TestContainer.key;
import static io.orrery.engine.TestContainer.operation;
import static io.orrery.engine.TestContainer.statuses;
import static io.orrery.engine.TestContainer.tree;
import static io.orrery.proto.api.WriteItem.Kind.CREATE;
import static io.orrery.proto.api.WriteItem.Kind.DELETE;
import static io.orrery.proto.api.WriteItem.Kind.PATCH;
import static io.orrery.proto.api.WriteItem.Kind.READ;
import static io.orrery.proto.api.WriteItem.Kind.UPSERT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.model.JsonText;
import io.orrery.proto.api.ReadChanges;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.ReadMany;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.RunProcedure;
import io.orrery.proto.api.ScriptOperation;
import io.orrery.proto.api.WriteItem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionsTest {
  private static final String INCREMENT = "[{'op':'incr','path':'/n','value':1}]";
  private static final String UNIQUE =
      ",'uniqueKeyPolicy':{'uniqueKeys':[{'paths':['/mail']},{'paths':['/a','/b/c']}]}";
  private static TestCluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = TestCluster.shape().regions("west").nodes(3).start(folder);
  }

  @AfterAll
  static void stop() {
    try (TestCluster closing = cluster) {
      closing.admin().awaitIdentical(3);
    }
  }

  @Test
  void aBatchSeesItsOwnWritesAndCommitsTheirNetEffect() {
    TestContainer items = create(cluster.account(), 1, "");
    String rid = tree(items.put("k", "old", "").getBody()).get("_rid").asText();
    ReadChanges.Builder feed = items.watch();

    Response batch =
        items.batch(
            "k",
            operation(CREATE, "k", "a", ",'n':1"),
            operation(PATCH, "k", "a", INCREMENT),
            operation(READ, "k", "a", ""),
            operation(CREATE, "k", "brief", ""),
            operation(DELETE, "k", "brief", ""),
            operation(DELETE, "k", "old", ""),
            operation(CREATE, "k", "old", ""));

    assertThat(statuses(batch)).containsExactly(201, 200, 200, 201, 204, 204, 201);
    assertThat(batch.getResults(2).getBody()).isEqualTo(items.read("k", "a").getBody());
    assertThat(batch.getResults(0).getEtag()).isNotEqualTo(batch.getResults(1).getEtag());
    assertThat(tree(items.read("k", "old").getBody()).get("_rid").asText()).isNotEqualTo(rid);
    assertThat(items.drain(feed))
        .extracting(change -> change.at("/metadata/operationType").asText())
        .containsExactly("create", "delete", "create");
  }

  @Test
  void aFailedBatchLeavesNoTrace() {
    TestContainer items = create(cluster.account(), 1, UNIQUE);
    String etag = items.put("k", "a", ",'n':1").getEtag();
    ReadChanges.Builder feed = items.watch();

    Response stale =
        items.batch(
            "k",
            operation(CREATE, "k", "b", ",'mail':'m','a':1"),
            operation(PATCH, "k", "a", INCREMENT).setIfMatch(etag),
            operation(DELETE, "k", "a", "").setIfMatch(etag));
    Response misplaced =
        items.batch(
            "k", operation(DELETE, "k", "a", ""), operation(CREATE, "other", "c", "").clearKey());

    assertThat(stale.getStatus()).isEqualTo(207);
    assertThat(statuses(stale)).containsExactly(424, 424, 412);
    assertThat(statuses(misplaced)).containsExactly(424, 400);
    assertThat(items.query("SELECT VALUE c.id FROM c WHERE c.n >= 1 OR c.mail = 'm'"))
        .containsExactly("a");
    assertThat(items.drain(feed)).isEmpty();
    items.put("k", "c", ",'mail':'m','a':1");
  }

  @Test
  void ofRacingConditionalBatchesOneWins() {
    TestContainer items = create(cluster.account(), 1, "");
    String etag = items.put("k", "a", ",'n':0").getEtag();

    List<CompletableFuture<Response>> racers =
        IntStream.range(0, 32)
            .mapToObj(
                i ->
                    cluster
                        .at("west-" + (1 + i % 3))
                        .send(
                            items.batchRequest(
                                "k",
                                List.of(
                                    operation(CREATE, "k", "by" + i, ",'n':-1"),
                                    operation(PATCH, "k", "a", INCREMENT).setIfMatch(etag)))))
            .toList();

    assertThat(racers.stream().map(racer -> racer.join().getStatus()))
        .containsOnlyOnce(200)
        .containsOnly(200, 207);
    assertThat(items.query("SELECT VALUE c.n FROM c ORDER BY c.n")).containsExactly("-1", "1");
  }

  @Test
  void aRetryIsAnsweredAsTheFirstAttemptWas() {
    TestContainer items = create(cluster.account(), 1, "");
    items.put("k", "a", ",'n':0");
    Request.Builder request =
        items
            .batchRequest(
                "k", List.of(operation(READ, "k", "a", ""), operation(PATCH, "k", "a", INCREMENT)))
            .setId(RequestId.newBuilder().setHigh(7));
    Response first = items.client().must(request);
    items.put("k", "a", ",'n':10");

    assertThat(items.client().must(request.setRetry(true)).getResultsList())
        .isEqualTo(first.getResultsList());
    assertThat(items.query("SELECT VALUE c.n FROM c")).containsExactly("10");
  }

  @Test
  void aPatchObeysItsConditionAndCannotMoveAnItem() {
    TestContainer items = create(cluster.account(), 1, "");
    items.put("k", "a", ",'n':1");
    WriteItem.Builder conditional =
        operation(
            PATCH, "k", "a", "{'condition':'from c where c.n = 1','operations':" + INCREMENT + "}");

    assertThat(tree(items.write(conditional).getBody()).get("n").asInt()).isEqualTo(2);
    assertThat(items.write(conditional).getStatus()).isEqualTo(412);
    assertThat(
            items
                .write(
                    operation(
                        PATCH, "k", "a", "{'condition':'from','operations':" + INCREMENT + "}"))
                .getStatus())
        .isEqualTo(400);
    assertThat(
            items
                .write(operation(PATCH, "k", "a", "[{'op':'set','path':'/k','value':'j'}]"))
                .getMessage())
        .contains("id or partition key");
    assertThat(items.write(operation(PATCH, "k", "b", INCREMENT)).getStatus()).isEqualTo(404);
  }

  @Test
  void bulkOperationsStandAloneAndThoseThatDoNotFitAreSentBack() {
    TestContainer items = create(cluster.account(), 3, "");
    String large = ",'n':0,'pad':'" + "x".repeat(1_500_000) + "'";
    items.put("k", "a", large);
    items.put("k", "b", large);

    Response mixed =
        items.batch(
            null,
            operation(CREATE, "p", "1", ""),
            operation(CREATE, "k", "a", ""),
            operation(CREATE, "q", "2", ",oops"),
            operation(UPSERT, "r", "3", ""));
    WriteItem.Builder[] heavy = {
      operation(PATCH, "k", "a", INCREMENT),
      operation(PATCH, "k", "b", INCREMENT),
      operation(DELETE, "k", "b", "")
    };

    assertThat(statuses(mixed)).containsExactly(201, 409, 400, 201);
    assertThat(statuses(items.batch("k", heavy))).containsExactly(424, 413, 424);
    assertThat(statuses(items.batch(null, heavy))).containsExactly(200, 429, 429);
  }

  @Test
  void uniqueKeysHoldWithinALogicalPartition() {
    TestContainer items = create(cluster.account(), 1, UNIQUE);
    items.put("k", "1", ",'mail':'m','a':1,'b':{'c':2}");
    items.put("k", "2", ",'a':1");
    items.put("j", "1", ",'mail':'m'");

    assertThat(items.write(operation(CREATE, "k", "3", ",'mail':'m','a':3")).getStatus())
        .isEqualTo(409);
    assertThat(
            items.write(operation(CREATE, "k", "3", ",'mail':'n','a':1.0,'b':{'c':2}")).getStatus())
        .isEqualTo(409);
    assertThat(items.write(operation(CREATE, "k", "3", ",'mail':null,'a':3")).getStatus())
        .isEqualTo(409);
    assertThat(
            items
                .write(operation(PATCH, "k", "2", "[{'op':'set','path':'/mail','value':'m'}]"))
                .getStatus())
        .isEqualTo(409);
    assertThat(
            statuses(
                items.batch(
                    "k",
                    operation(UPSERT, "k", "1", ",'mail':'x','a':4"),
                    operation(UPSERT, "k", "2", ",'mail':'m'"),
                    operation(CREATE, "k", "3", ",'a':1"))))
        .containsExactly(200, 200, 201);
    List<CompletableFuture<Response>> racers =
        IntStream.range(0, 32)
            .mapToObj(
                i ->
                    items
                        .client()
                        .send(
                            items
                                .request()
                                .setWriteItem(
                                    operation(CREATE, "r", "by" + i, ",'mail':'same','a':" + i))))
            .toList();
    assertThat(racers.stream().map(racer -> racer.join().getStatus()))
        .containsOnlyOnce(201)
        .containsOnly(201, 409);
    assertThat(items.redefine("").getMessage()).contains("unique keys cannot be changed");
  }

  @Test
  void readManyPagesThroughLargeItems() {
    TestContainer items = create(cluster.account(), 2, "");
    ReadMany.Builder wanted =
        ReadMany.newBuilder().addItems(ReadItem.newBuilder().setKey(key("k0")).setId("absent"));
    for (int i = 0; i < 8; i++) {
      items.put("k" + i, "i" + i, ",'pad':'" + "x".repeat(900_000) + "'");
      wanted.addItems(ReadItem.newBuilder().setKey(key("k" + i)).setId("i" + i));
    }
    List<String> found = new ArrayList<>();
    do {
      Response page = items.client().must(items.request().setReadMany(wanted));
      assertThat(page.getSerializedSize()).isLessThan(4 << 20);
      page.getItemsList().forEach(item -> found.add(TestClient.id(item)));
      wanted.getPageBuilder().setContinuation(page.getContinuation());
    } while (!wanted.getPage().getContinuation().isEmpty());

    assertThat(found).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void deletingAKeyRemovesAllItsItemsAndNoOthers() {
    TestContainer items = create(cluster.account(), 1, "");
    items.load(1300, i -> i % 10 == 0 ? "kept" : "doomed", "");
    ReadChanges.Builder feed = items.watch();

    items.client().must(items.request().setDeleteByKey(key("doomed")));

    assertThat(items.query("SELECT VALUE COUNT(1) FROM c")).containsExactly("130");
    assertThat(items.drain(feed))
        .hasSize(1170)
        .allMatch(change -> change.at("/metadata/partitionKey/k").asText().equals("doomed"));
  }

  @Test
  void aProcedureIsOneTransactionThatSeesItsOwnWrites() {
    TestContainer items = create(cluster.account(), 1, UNIQUE);
    items.load(5, i -> i < 4 ? "k" + i : "k", "");
    define(
        items,
        """
        function (fail) {
          __.createDocument(__.getSelfLink(), {id: 'new', k: 'k', n: 9, mail: 'm', a: 1}, (e, made) =>
            __.replaceDocument(made._self, {...made, n: 7}, {etag: made._etag}, (e, item) =>
              __.queryDocuments(__.getSelfLink(), 'SELECT VALUE c.n FROM c WHERE c.n > 0 ORDER BY c.n DESC', (e, rows) => {
                if (fail) throw new Error('undone');
                getContext().getResponse().setBody({rows, item});
              })));
        }""");

    assertThat(items.client().call(run(items, "k", "[true]")).getMessage()).contains("undone");
    assertThat(items.read("k", "new").getStatus()).isEqualTo(404);
    JsonNode answer = tree(items.client().must(run(items, "k", "[false]")).getBody());

    assertThat(answer.get("rows").toString()).isEqualTo("[7,4]");
    assertThat(answer.get("item")).isEqualTo(tree(items.read("k", "new").getBody()));
    assertThat(
            items
                .write(
                    operation(DELETE, "k", "new", "").setIfMatch(answer.at("/item/_etag").asText()))
                .getStatus())
        .isEqualTo(204);
  }

  @Test
  void proceduresAndPatchesOfOneItemLoseNoUpdate() {
    TestContainer items = create(cluster.account(), 1, "");
    items.put("k", "a", ",'n':0");
    define(
        items,
        "function () { __.readDocument(__.getAltLink() + '/docs/a', (e, a) => { a.n++; __.replaceDocument(a._self, a); }); }");
    items.client().must(run(items, "k", ""));

    List<CompletableFuture<Response>> racers =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    cluster
                        .at("west-" + (1 + i % 3))
                        .send(
                            i % 2 == 0
                                ? run(items, "k", "")
                                : items
                                    .request()
                                    .setWriteItem(operation(PATCH, "k", "a", INCREMENT))))
            .toList();

    assertThat(racers.stream().map(racer -> racer.join().getStatus())).containsOnly(200);
    assertThat(items.query("SELECT VALUE c.n FROM c")).containsExactly("41");
  }

  private static void define(TestContainer items, String source) {
    items
        .client()
        .must(
            items
                .request()
                .setScript(
                    ScriptOperation.newBuilder()
                        .setOperation(
                            ResourceOperation.newBuilder()
                                .setKind(ResourceOperation.Kind.CREATE)
                                .setBody(
                                    new JsonText()
                                        .text("id", "p")
                                        .text("body", source)
                                        .toBytes()))));
  }

  private static Request.Builder run(TestContainer items, String key, String arguments) {
    return items
        .request()
        .setRunProcedure(
            RunProcedure.newBuilder().setId("p").setKey(key(key)).setArguments(json(arguments)));
  }
}
