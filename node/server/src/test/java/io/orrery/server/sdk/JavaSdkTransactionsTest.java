package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.assertStatus;
import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.JavaSdk.status;
import static io.orrery.server.sdk.JavaSdk.together;
import static io.orrery.server.sdk.WriteLoad.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosBatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchOperationResult;
import com.azure.cosmos.models.CosmosBatchPatchItemRequestOptions;
import com.azure.cosmos.models.CosmosBatchResponse;
import com.azure.cosmos.models.CosmosBulkOperations;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemIdentity;
import com.azure.cosmos.models.CosmosItemOperation;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosItemResponse;
import com.azure.cosmos.models.CosmosPatchItemRequestOptions;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.UniqueKey;
import com.azure.cosmos.models.UniqueKeyPolicy;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Patches, batches, bulk, unique keys and expiry, through the official Java SDK. */
class JavaSdkTransactionsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int RACERS = 8;

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;

  /** Two partitions, keyed by /k. Each test has keys of its own. */
  private static CosmosContainer notes;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder.contentResponseOnWriteEnabled(true));
    notes = create(client, new CosmosContainerProperties("notes", "/k"), 2);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  private static CosmosItemRequestOptions ifMatch(String etag) {
    return new CosmosItemRequestOptions().setIfMatchETag(etag);
  }

  private static CosmosPatchOperations increment() {
    return CosmosPatchOperations.create().increment("/n", 1);
  }

  private static FeedReader follow(String key) {
    return FeedReader.allVersionsFromNow(
        notes, FeedRange.forLogicalPartition(new PartitionKey(key)));
  }

  @Test
  void patchesWithAllSixOperations() throws Exception {
    notes.createItem(
        JSON.readTree(
            """
            {"id": "a", "k": "patch", "n": 1, "list": [1, 3], "old": "x", "gone": 0, "s": 0}"""));
    CosmosPatchOperations patch =
        CosmosPatchOperations.create()
            .add("/list/1", 2)
            .add("/list/-", 4)
            .set("/inner", Map.of("é", true))
            .replace("/s", "text")
            .remove("/gone")
            .increment("/n", 1.5)
            .move("/old", "/inner/new");
    PartitionKey key = new PartitionKey("patch");

    JsonNode patched = notes.patchItem("a", key, patch, JsonNode.class).getItem();

    assertThat(notes.readItem("a", key, JsonNode.class).getItem()).isEqualTo(patched);
    patched.properties().removeIf(property -> property.getKey().startsWith("_"));
    assertThat(patched)
        .isEqualTo(
            JSON.readTree(
                """
                {"id": "a", "k": "patch", "n": 2.5, "list": [1, 2, 3, 4], "s": "text",
                 "inner": {"é": true, "new": "x"}}"""));
  }

  @Test
  void aPatchAppliesWhollyAndOnlyIfItsConditionAndEtagHold() {
    PartitionKey key = new PartitionKey("guarded");
    String etag = notes.createItem(new Note("a", "guarded", 1)).getETag();
    var ifOne = new CosmosPatchItemRequestOptions().setFilterPredicate("FROM c WHERE c.n = 1");
    var ifUnchanged = new CosmosPatchItemRequestOptions();
    ifUnchanged.setIfMatchETag(etag);

    assertStatus(400, () -> notes.patchItem("a", key, increment().remove("/none"), Note.class));
    assertStatus(400, () -> notes.patchItem("a", key, increment().set("/k", "b"), Note.class));
    assertStatus(404, () -> notes.patchItem("b", key, increment(), Note.class));
    assertThat(notes.patchItem("a", key, increment(), ifOne, Note.class).getETag())
        .isNotEqualTo(etag);
    assertStatus(412, () -> notes.patchItem("a", key, increment(), ifOne, Note.class));
    assertStatus(412, () -> notes.patchItem("a", key, increment(), ifUnchanged, Note.class));

    assertThat(JavaSdk.itemsOf(notes, "guarded")).containsExactly("a=2");
  }

  @Test
  void aBatchOfEveryKindSeesItsOwnWrites() {
    String etag = notes.createItem(new Note("old", "batch", 1)).getETag();
    CosmosBatch batch = CosmosBatch.createCosmosBatch(new PartitionKey("batch"));
    batch.createItemOperation(new Note("a", "batch", 1));
    batch.replaceItemOperation("a", new Note("a", "batch", 2));
    batch.patchItemOperation("a", increment());
    batch.readItemOperation("a");
    batch.upsertItemOperation(new Note("b", "batch", 1));
    batch.deleteItemOperation("old", new CosmosBatchItemRequestOptions().setIfMatchETag(etag));

    CosmosBatchResponse response = notes.executeCosmosBatch(batch);

    assertThat(response.isSuccessStatusCode()).isTrue();
    assertThat(response.getResults())
        .map(CosmosBatchOperationResult::getStatusCode)
        .containsExactly(201, 200, 200, 200, 201, 204);
    CosmosBatchOperationResult read = response.getResults().get(3);
    assertThat(read.getItem(Note.class).n()).isEqualTo(3);
    assertThat(read.getETag())
        .isEqualTo(notes.readItem("a", new PartitionKey("batch"), Note.class).getETag());
    assertThat(JavaSdk.itemsOf(notes, "batch")).containsExactly("a=3", "b=1");
  }

  @Test
  void aBatchThatFailsNamesTheCulpritAndChangesNothing() {
    notes.createItem(new Note("a", "failed", 1));
    FeedReader feed = follow("failed");
    CosmosBatch batch = CosmosBatch.createCosmosBatch(new PartitionKey("failed"));
    batch.createItemOperation(new Note("b", "failed", 1));
    batch.patchItemOperation(
        "a",
        increment(),
        new CosmosBatchPatchItemRequestOptions().setFilterPredicate("FROM c WHERE c.n = 7"));
    batch.deleteItemOperation("a");
    CosmosBatch stray = CosmosBatch.createCosmosBatch(new PartitionKey("failed"));
    stray.createItemOperation(new Note("c", "another key", 1));

    CosmosBatchResponse response = notes.executeCosmosBatch(batch);

    assertThat(response.getStatusCode()).isEqualTo(412);
    assertThat(response.getResults())
        .map(CosmosBatchOperationResult::getStatusCode)
        .containsExactly(424, 412, 424);
    assertThat(status(() -> notes.executeCosmosBatch(stray).getStatusCode())).isEqualTo(400);
    assertThat(JavaSdk.itemsOf(notes, "failed")).containsExactly("a=1");
    assertThat(feed.read()).isEmpty();
  }

  @Test
  void bulkOperationsStandAloneAndReadManyFindsTheirItems() {
    notes.createItem(new Note("7", "bulk7", -1));
    List<CosmosItemOperation> creates = new ArrayList<>();
    List<CosmosItemIdentity> identities = new ArrayList<>();
    for (int n = 0; n < 250; n++) {
      Note note = new Note("" + n, "bulk" + n % 20, n);
      creates.add(CosmosBulkOperations.getCreateItemOperation(note, new PartitionKey(note.k())));
      identities.add(new CosmosItemIdentity(new PartitionKey(note.k()), note.id()));
    }

    assertThat(bulk(creates)).hasSize(250).containsOnly(201, 409).containsOnlyOnce(409);
    assertThat(
            bulk(
                List.of(
                    CosmosBulkOperations.getDeleteItemOperation("0", new PartitionKey("bulk0")),
                    CosmosBulkOperations.getReadItemOperation("none", new PartitionKey("bulk0")),
                    CosmosBulkOperations.getPatchItemOperation(
                        "7", new PartitionKey("bulk7"), increment().increment("/n", 7)))))
        .containsExactlyInAnyOrder(204, 404, 200);

    assertThat(notes.readMany(identities, JsonNode.class).getResults())
        .map(item -> item.get("n").asInt())
        .containsExactlyInAnyOrderElementsOf(IntStream.range(1, 250).boxed().toList());
  }

  private static List<Integer> bulk(List<CosmosItemOperation> operations) {
    List<Integer> statuses = new ArrayList<>();
    for (var result : notes.executeBulkOperations(operations)) {
      assertThat(result.getException()).isNull();
      statuses.add(result.getResponse().getStatusCode());
    }
    return statuses;
  }

  @Test
  void aConditionalReadOfAnUnchangedItemHasNoBody() {
    PartitionKey key = new PartitionKey("cached");
    String etag = notes.createItem(new Note("a", "cached", 1)).getETag();
    CosmosItemRequestOptions options = new CosmosItemRequestOptions().setIfNoneMatchETag(etag);

    CosmosItemResponse<Note> unchanged = notes.readItem("a", key, options, Note.class);
    assertThat(unchanged.getStatusCode()).isEqualTo(304);
    assertThat(unchanged.getItem()).isNull();

    notes.patchItem("a", key, increment(), Note.class);
    assertThat(notes.readItem("a", key, options, Note.class).getItem().n()).isEqualTo(2);
  }

  @Test
  void deletesEveryItemOfOneKey() {
    Stream.of("a", "b").forEach(id -> notes.createItem(new Note(id, "doomed", 1)));
    notes.createItem(new Note("a", "spared", 1));
    FeedReader feed = follow("doomed");

    notes.deleteAllItemsByPartitionKey(new PartitionKey("doomed"), new CosmosItemRequestOptions());

    assertThat(JavaSdk.itemsOf(notes, "doomed")).isEmpty();
    assertThat(JavaSdk.itemsOf(notes, "spared")).containsExactly("a=1");
    assertThat(feed.read()).containsExactlyInAnyOrder("delete a", "delete b");
  }

  @Test
  void aUniqueKeyHoldsWithinALogicalPartitionEvenInARace() throws Exception {
    CosmosContainerProperties definition = new CosmosContainerProperties("unique", "/k");
    definition.setUniqueKeyPolicy(
        new UniqueKeyPolicy().setUniqueKeys(List.of(new UniqueKey(List.of("/n")))));
    CosmosContainer unique = create(client, definition, 1);
    PartitionKey key = new PartitionKey("x");
    unique.createItem(new Note("a", "x", 1));
    unique.createItem(new Note("b", "x", 0));
    unique.createItem(new Note("a", "y", 1));

    assertStatus(409, () -> unique.createItem(new Note("c", "x", 1)));
    assertStatus(409, () -> unique.upsertItem(new Note("b", "x", 1)));
    assertStatus(409, () -> unique.patchItem("b", key, increment(), Note.class));
    unique.deleteItem("a", key, new CosmosItemRequestOptions());
    unique.patchItem("b", key, increment(), Note.class);

    int winner = race(201, 409, n -> unique.createItem(new Note("r" + n, "x", 9)).getStatusCode());
    assertThat(JavaSdk.itemsOf(unique, "x")).containsExactly("b=1", "r" + winner + "=9");
    assertThat(unique.read().getProperties().getUniqueKeyPolicy().getUniqueKeys())
        .flatMap(UniqueKey::getPaths)
        .containsExactly("/n");
  }

  @Test
  void anItemExpiresByItsOwnTimeToLiveOrTheContainers() {
    CosmosContainerProperties definition = new CosmosContainerProperties("expiring", "/k");
    CosmosContainer expiring = create(client, definition.setDefaultTimeToLiveInSeconds(1), 1);
    PartitionKey key = new PartitionKey("x");
    FeedReader feed = FeedReader.allVersionsFromNow(expiring, FeedRange.forFullRange());
    expiring.createItem(Map.of("id", "never", "k", "x", "ttl", -1));
    expiring.createItem(Map.of("id", "later", "k", "x", "ttl", 3600));
    expiring.createItem(new Note("soon", "x", 1));

    await()
        .atMost(PATIENCE)
        .until(
            () -> status(() -> expiring.readItem("soon", key, Note.class).getStatusCode()) == 404);

    assertThat(JavaSdk.itemsOf(expiring, "x")).containsExactly("later=0", "never=0");
    List<JsonNode> changes = new ArrayList<>();
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              feed.pages(10).forEach(changes::addAll);
              return changes.size() >= 4;
            });
    assertThat(changes).map(FeedReader::describe).endsWith("create soon=1", "delete soon");
    assertThat(changes.get(3).at("/metadata/timeToLiveExpired").asBoolean()).isTrue();
    assertThat(expiring.createItem(new Note("soon", "x", 2)).getStatusCode()).isEqualTo(201);
  }

  @Test
  void ofRacingConditionalWritesOneWinsAndTheRestLeaveNoTrace() throws Exception {
    PartitionKey key = new PartitionKey("race");
    String etag = notes.createItem(new Note("a", "race", -1)).getETag();
    FeedReader feed = follow("race");

    int winner =
        race(
            200,
            412,
            n ->
                notes
                    .replaceItem(new Note("a", "race", n), "a", key, ifMatch(etag))
                    .getStatusCode());

    assertThat(JavaSdk.itemsOf(notes, "race")).containsExactly("a=" + winner);
    assertThat(indexedValues("race")).containsExactly(winner);
    assertThat(feed.read()).containsExactly("replace a=" + winner);
  }

  @Test
  void ofRacingBatchesOneWinsAndTheRestLeaveNoTrace() throws Exception {
    PartitionKey key = new PartitionKey("batches");
    String etag = notes.createItem(new Note("a", "batches", -1)).getETag();
    FeedReader allVersions = follow("batches");
    FeedReader latest = FeedReader.latestFromNow(notes, FeedRange.forLogicalPartition(key));

    int winner =
        race(
            200,
            412,
            n -> {
              CosmosBatch batch = CosmosBatch.createCosmosBatch(key);
              batch.createItemOperation(new Note("by" + n, "batches", n));
              batch.replaceItemOperation(
                  "a",
                  new Note("a", "batches", n),
                  new CosmosBatchItemRequestOptions().setIfMatchETag(etag));
              return notes.executeCosmosBatch(batch).getStatusCode();
            });

    String replaced = "a=" + winner;
    String created = "by" + winner + "=" + winner;
    assertThat(JavaSdk.itemsOf(notes, "batches")).containsExactly(replaced, created);
    assertThat(indexedValues("batches")).containsExactly(winner, winner);
    assertThat(latest.read()).containsExactlyInAnyOrder(replaced, created);
    assertThat(allVersions.read())
        .containsExactlyInAnyOrder("replace " + replaced, "create " + created);
  }

  /** Each value of /n, as often as a lookup in the index counts it. */
  private static List<Integer> indexedValues(String key) {
    List<Integer> values = new ArrayList<>();
    for (int n = -1; n < RACERS; n++) {
      String sql = "SELECT VALUE COUNT(1) FROM c WHERE c.k = '%s' AND c.n = %d".formatted(key, n);
      for (int count : notes.queryItems(sql, new CosmosQueryRequestOptions(), Integer.class)) {
        values.addAll(Collections.nCopies(count, n));
      }
    }
    return values;
  }

  /** Returns the number of the only racer that won. */
  private static int race(int won, int lost, IntFunction<Integer> racer) throws Exception {
    List<Integer> statuses = together(RACERS, n -> status(() -> racer.apply(n)));
    assertThat(statuses).containsOnly(won, lost).containsOnlyOnce(won);
    return statuses.indexOf(won);
  }
}
