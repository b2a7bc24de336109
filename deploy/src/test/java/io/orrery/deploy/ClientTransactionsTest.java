package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.orrery.client.BatchException;
import io.orrery.client.BulkWriter;
import io.orrery.client.Change;
import io.orrery.client.ChangeFeed;
import io.orrery.client.Container;
import io.orrery.client.ContainerInfo;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Item;
import io.orrery.client.ItemId;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.Operation;
import io.orrery.client.OrreryException;
import io.orrery.client.Patch;
import io.orrery.client.ProcedureRun;
import io.orrery.client.Script;
import io.orrery.client.Scripts;
import io.orrery.proto.api.ScriptKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Patches, batches, bulk, policies and scripts through the Java client. Each test has its key. */
class ClientTransactionsTest {
  @RegisterExtension static final OneNode NODE = new OneNode(options -> options);

  private static Container rows;

  record Row(String id, String k, int n) {}

  @BeforeAll
  static void create() {
    rows = NODE.create(ContainerSpec.of("rows", "/k").withCapacity(OneNode.FOUR_PARTITIONS));
  }

  private static OrreryException failure(Operation<?> operation) {
    return catchThrowableOfType(OrreryException.class, operation::execute);
  }

  private static List<Row> under(String key) {
    return rows.items().key(Key.of(key)).stream().map(item -> item.as(Row.class)).toList();
  }

  @Test
  void patchesWithAllSixOperationsAndACondition() {
    Key key = Key.of("patch");
    String etag =
        rows.create("{\"id\":\"a\",\"k\":\"patch\",\"n\":1,\"tags\":[\"x\"],\"old\":0,\"gone\":0}")
            .execute()
            .etag();
    Patch patch =
        Patch.create()
            .add("/tags/-", "y")
            .set("/made", Map.of("by", "me"))
            .replace("/old", null)
            .remove("/gone")
            .increment("/n", 2)
            .move("/old", "/new")
            .onlyIf("from c where c.n = 1");

    Item patched = rows.patch("a", key, patch).ifMatch(etag).execute().item();

    assertThat(patched.toString())
        .contains("\"n\":3", "\"tags\":[\"x\",\"y\"]", "\"made\":{\"by\":\"me\"}", "\"new\":null")
        .doesNotContain("gone", "\"old\"");
    assertThat(failure(rows.patch("a", key, patch)).status()).isEqualTo(412);
    assertThat(failure(rows.patch("a", key, Patch.create().set("/n", 9)).ifMatch(etag)).status())
        .isEqualTo(412);
    assertThat(failure(rows.patch("a", key, Patch.create().set("/n", 9).remove("/no"))).status())
        .isEqualTo(400);
    assertThat(under("patch")).containsExactly(new Row("a", "patch", 3));
  }

  @Test
  void aBatchIsAppliedWholeOrNamesTheOperationThatFailed() {
    Key key = Key.of("batch");
    List<ItemResponse> answers =
        rows.batch(key)
            .add(rows.create(new Row("a", "batch", 1)))
            .add(rows.upsert(new Row("b", "batch", 1)).minimal())
            .add(rows.patch("a", key, Patch.create().increment("/n", 1)))
            .add(rows.read("a", key))
            .add(rows.delete("b", key))
            .execute();
    assertThat(answers).extracting(ItemResponse::status).containsExactly(201, 201, 200, 200, 204);
    assertThat(answers.get(3).item().as(Row.class).n()).isEqualTo(2);

    OrreryException failed =
        failure(
            rows.batch(key)
                .add(rows.create(new Row("c", "batch", 1)))
                .add(rows.create(new Row("a", "batch", 1))));

    assertThat(failed.status()).isEqualTo(409);
    assertThat(failed.outcomeUnknown()).isFalse();
    assertThat(((BatchException) failed).index()).isEqualTo(1);
    assertThat(failure(rows.batch(key).add(rows.create(new Row("d", "other", 1)))).status())
        .isEqualTo(400);
    assertThatThrownBy(() -> rows.batch(key).add(rows.delete("a", key).preTriggers("t")))
        .hasMessageContaining("cannot run triggers");
    assertThat(under("batch")).containsExactly(new Row("a", "batch", 2));
  }

  @Test
  void ofRacingBatchesOneWinsAndTheOthersLeaveNoTrace() {
    Key key = Key.of("race");
    String etag = rows.create(new Row("prize", "race", -1)).execute().etag();
    ChangeFeed feed = rows.changes().key(key).allVersionsAndDeletes();
    String before = feed.firstPage().execute().continuation();

    List<CompletableFuture<Boolean>> racers =
        IntStream.range(0, 20)
            .mapToObj(
                n ->
                    rows.batch(key)
                        .add(rows.create(new Row("racer" + n, "race", n)))
                        .add(rows.replace("prize", new Row("prize", "race", n)).ifMatch(etag))
                        .executeAsync()
                        .handle((answers, error) -> error == null))
            .toList();

    assertThat(racers).map(CompletableFuture::join).containsOnlyOnce(true);
    int winner = racers.stream().map(CompletableFuture::join).toList().indexOf(true);
    assertThat(under("race")).extracting(Row::n).containsExactly(winner, winner);
    assertThat(rows.query("SELECT VALUE c.n FROM c WHERE STARTSWITH(c.id, 'racer')").stream())
        .hasSize(1);
    assertThat(feed.page(before).execute().changes())
        .map(Change::id)
        .containsExactlyInAnyOrder("racer" + winner, "prize");
  }

  @Test
  void bulkKeepsEachItemsOrderAndFailsOnlyWhatIsWrong() {
    BulkWriter bulk = rows.bulkWriter().execute();
    CompletableFuture<ItemResponse> malformed = null;
    for (int n = 0; n < 1500; n++) {
      Key key = Key.of("bulk" + n % 50);
      bulk.add(rows.create(new Row("i" + n, "bulk" + n % 50, n)));
      bulk.add(rows.patch("i" + n, key, Patch.create().increment("/n", 1)));
      bulk.add(
          n % 3 == 0
              ? rows.delete("i" + n, key)
              : rows.patch("i" + n, key, Patch.create().increment("/n", -n)));
      if (n == 700) {
        malformed = bulk.add(rows.create("{\"id\":"));
      }
    }
    String largest = "{\"id\":\"large\",\"k\":\"large\",\"text\":\"%s\"}";
    CompletableFuture<ItemResponse> large =
        bulk.add(rows.create(largest.formatted("x".repeat((2 << 20) - largest.length() + 2))));
    CompletableFuture<ItemResponse> read = bulk.add(rows.read("i1499", Key.of("bulk49")));

    assertThatThrownBy(bulk::close).hasMessageContaining("400");
    assertThat(malformed).isCompletedExceptionally();
    assertThat(large.join().status()).isEqualTo(201);
    assertThat(read.join().item().as(Row.class).n()).isEqualTo(1);
    assertThat(rows.query("SELECT VALUE c.n FROM c WHERE STARTSWITH(c.k, 'bulk')").stream())
        .map(Item::toString)
        .hasSize(1000)
        .containsOnly("1");
  }

  @Test
  void readsManyAndDeletesByKey() {
    try (BulkWriter bulk = rows.bulkWriter().execute()) {
      IntStream.range(0, 1200).forEach(n -> bulk.add(rows.create(new Row("m" + n, "doomed", n))));
      IntStream.range(0, 8).forEach(n -> bulk.add(rows.create(new Row("m", "many" + n, n))));
    }
    List<ItemId> wanted =
        IntStream.range(0, 10).mapToObj(n -> new ItemId("m", Key.of("many" + n))).toList();

    rows.deleteByKey(Key.of("doomed")).execute();

    assertThat(under("doomed")).isEmpty();
    assertThat(rows.readMany(wanted).stream())
        .map(item -> item.as(Row.class).n())
        .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void timeToLiveAndUniqueKeysWorkAndSurviveARedefinition() {
    ContainerSpec bare = ContainerSpec.of("mortal", "/k");
    Container mortal = NODE.create(bare.withItemTtlOnly().withUniqueKey("/n"));
    ChangeFeed feed = mortal.changes().allVersionsAndDeletes();
    mortal.create(new Row("stays", "k", 1)).execute();

    ContainerInfo kept = mortal.redefine(bare.withIndexingPolicy("{}")).execute();
    mortal.create("{\"id\":\"goes\",\"k\":\"k\",\"n\":2,\"ttl\":2}").execute();
    String position = feed.firstPage().execute().continuation();

    assertThat(kept.defaultTtl()).hasValue(-1);
    assertThat(kept.uniqueKeys()).containsExactly(List.of("/n"));
    assertThat(failure(mortal.create(new Row("twin", "k", 1))).status()).isEqualTo(409);
    Change purge =
        await()
            .atMost(Duration.ofSeconds(30))
            .until(() -> feed.page(position).execute().changes(), found -> !found.isEmpty())
            .get(0);
    assertThat(List.of(purge.id(), purge.type(), purge.expired()))
        .containsExactly("goes", Change.Type.DELETE, true);
    assertThat(mortal.items().stream()).hasSize(1);
    assertThat(mortal.redefine(bare.withDefaultTtl(Duration.ofHours(1))).execute().defaultTtl())
        .hasValue(3600);
    assertThat(mortal.redefine(bare.withoutTtl()).execute().defaultTtl()).isEmpty();
  }

  @Test
  void scriptsAreStoredListedAndDeleted() {
    Scripts scripts = rows.scripts();
    Script first = Script.function("twice", "function (n) { return n + n + 1; }");
    Script second = Script.function("twice", "function (n) { return n + n; }");
    rows.create(new Row("a", "udf", 21)).execute();

    assertThat(scripts.create(first).execute()).isEqualTo(first);
    assertThat(failure(scripts.create(second)).status()).isEqualTo(409);
    scripts.replace(second).execute();

    assertThat(scripts.list(ScriptKind.FUNCTION).stream()).containsExactly(second);
    assertThat(rows.query("SELECT VALUE udf.twice(c.n) FROM c").key(Key.of("udf")).stream())
        .map(Item::toString)
        .containsExactly("42");
    scripts.delete(ScriptKind.FUNCTION, "twice").execute();
    assertThat(failure(scripts.read(ScriptKind.FUNCTION, "twice")).isNotFound()).isTrue();
  }

  @Test
  void aProcedureAnswersLogsAndIsUndoneByAThrow() {
    String body =
        """
        function (row, complaint) {
          __.createDocument(__.getSelfLink(), row, function (error, saved) {
            if (complaint) throw new Error(complaint);
            console.log('made ' + saved.id);
            getContext().getResponse().setBody(saved);
          });
        }""";
    rows.scripts().upsert(Script.procedure("make", body)).execute();
    Key key = Key.of("run");

    ProcedureRun.Result made =
        rows.runProcedure("make", key, new Row("a", "run", 1), null).execute();
    OrreryException thrown =
        failure(rows.runProcedure("make", key, new Row("b", "run", 1), "no way"));

    assertThat(made.log()).contains("made a");
    assertThat(thrown).hasMessageContaining("no way").hasMessageContaining("400");
    assertThat(under("run")).containsExactly(made.value().as(Row.class));
  }

  @Test
  void triggersRunOnlyWhenNamed() {
    Script stamp =
        Script.preTrigger(
            "stamp",
            Script.Event.CREATE,
            "function () { var r = getContext().getRequest(), b = r.getBody(); b.n = 7; r.setBody(b); }");
    rows.scripts().create(stamp).execute();
    rows.scripts()
        .create(Script.postTrigger("veto", Script.Event.ALL, "function () { throw 'vetoed'; }"))
        .execute();

    rows.create(new Row("a", "trigger", 0)).execute();
    rows.create(new Row("b", "trigger", 0)).preTriggers("stamp").execute();

    assertThat(failure(rows.delete("a", Key.of("trigger")).postTriggers("veto")))
        .hasMessageContaining("vetoed");
    assertThat(under("trigger")).extracting(Row::n).containsExactly(0, 7);
    assertThat(rows.scripts().read(ScriptKind.TRIGGER, "stamp").execute()).isEqualTo(stamp);
  }
}
