package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.assertStatus;
import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.JavaSdk.status;
import static io.orrery.server.sdk.JavaSdk.together;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.CosmosScripts;
import com.azure.cosmos.CosmosStoredProcedure;
import com.azure.cosmos.CosmosUserDefinedFunction;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosPatchOperations;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.CosmosStoredProcedureProperties;
import com.azure.cosmos.models.CosmosStoredProcedureRequestOptions;
import com.azure.cosmos.models.CosmosStoredProcedureResponse;
import com.azure.cosmos.models.CosmosTriggerProperties;
import com.azure.cosmos.models.CosmosUserDefinedFunctionProperties;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.TriggerOperation;
import com.azure.cosmos.models.TriggerType;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stored procedures, triggers and user-defined functions, through the official Java SDK. */
class JavaSdkScriptsTest {
  private static final String INCREMENT =
      """
      function (id) {
        __.readDocument(__.getAltLink() + '/docs/' + id, (error, item) => {
          if (error) throw error;
          item.n++;
          __.replaceDocument(item._self, item);
          __.response.setBody(item.n);
        });
      }""";

  private static TestAccount account;
  private static JavaSdk sdk;

  /** One partition, keyed by /k. Each test has keys and scripts of its own. */
  private static CosmosContainer notes;

  private static CosmosScripts scripts;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    CosmosClient client = sdk.client(builder -> builder.contentResponseOnWriteEnabled(true));
    notes = create(client, new CosmosContainerProperties("notes", "/k"), 1);
    scripts = notes.getScripts();
    procedure("increment", INCREMENT);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  private static void procedure(String id, String body) {
    scripts.createStoredProcedure(new CosmosStoredProcedureProperties(id, body));
  }

  private static void trigger(String id, TriggerType type, TriggerOperation on, String body) {
    scripts.createTrigger(
        new CosmosTriggerProperties(id, body).setTriggerType(type).setTriggerOperation(on));
  }

  private static CosmosStoredProcedureResponse run(String id, String key, Object... arguments) {
    CosmosStoredProcedureRequestOptions options =
        new CosmosStoredProcedureRequestOptions()
            .setPartitionKey(new PartitionKey(key))
            .setScriptLoggingEnabled(true);
    return scripts.getStoredProcedure(id).execute(List.of(arguments), options);
  }

  private static FeedReader follow(String key) {
    return FeedReader.allVersionsFromNow(
        notes, FeedRange.forLogicalPartition(new PartitionKey(key)));
  }

  @Test
  void managesProcedures() {
    String id = "a é";
    procedure(id, "() => __.response.setBody(1)");
    assertStatus(409, () -> procedure(id, "() => 1"));
    assertStatus(400, () -> procedure("broken", "function ( {"));
    CosmosStoredProcedure stored = scripts.getStoredProcedure(id);
    assertThat(run(id, "x").getResponseAsString()).isEqualTo("1");

    stored.replace(stored.read().getProperties().setBody("() => __.response.setBody({a: 2})"));

    assertThat(run(id, "x").getResponseAsString()).isEqualTo("{\"a\":2}");
    assertThat(scripts.readAllStoredProcedures())
        .map(CosmosStoredProcedureProperties::getId)
        .contains(id, "increment")
        .doesNotContain("broken");
    assertThat(
            scripts.queryStoredProcedures(
                "SELECT * FROM p WHERE p.id = 'increment'", new CosmosQueryRequestOptions()))
        .map(CosmosStoredProcedureProperties::getBody)
        .containsExactly(INCREMENT);
    stored.delete();
    assertStatus(404, () -> run(id, "x"));
  }

  @Test
  void aProcedureSeesItsOwnWritesAndOnlyItsOwnKey() {
    notes.createItem(new Note("old", "own", 1));
    notes.createItem(new Note("kept", "own", 2));
    notes.createItem(new Note("stranger", "not own", 5));
    procedure(
        "own",
        """
        async function (item) {
          const call = (method, ...given) => new Promise((resolve, reject) =>
            __[method](...given, (error, result) => error ? reject(error) : resolve(result)));
          const link = __.getSelfLink();
          const created = await call('createDocument', link, item);
          await call('replaceDocument', created._self, {...item, n: 7}, {etag: created._etag});
          await call('deleteDocument', __.getAltLink() + '/docs/old');
          console.log('%s is 100% + done', 'é');
          __.response.setBody([
            await call('queryDocuments', link, {
              query: 'SELECT VALUE c.n FROM c WHERE c.n >= @least ORDER BY c.n DESC',
              parameters: [{name: '@least', value: 1}],
            }),
            (await call('readDocuments', link)).map((found) => found.id).sort(),
            (await call('filter', (found) => found.n > 2)).length,
          ]);
        }""");
    FeedReader feed = follow("own");

    CosmosStoredProcedureResponse response = run("own", "own", new Note("new", "own", 0));

    assertThat(response.getResponseAsString()).isEqualTo("[[7,2],[\"kept\",\"new\"],1]");
    assertThat(response.getScriptLog()).isEqualTo("é is 100% + done");
    assertThat(JavaSdk.itemsOf(notes, "own")).containsExactly("kept=2", "new=7");
    assertThat(feed.read()).containsExactlyInAnyOrder("create new=7", "delete old");
  }

  @Test
  void aThrowUndoesEveryWrite() {
    procedure(
        "import", "(...all) => all.forEach((item) => __.createDocument(__.getSelfLink(), item))");
    Note note = new Note("a", "undone", 1);
    FeedReader feed = follow("undone");

    CosmosException duplicate =
        catchThrowableOfType(CosmosException.class, () -> run("import", "undone", note, note));

    assertThat(duplicate.getStatusCode()).isEqualTo(400);
    assertThat(duplicate.getSubStatusCode()).isEqualTo(409);
    assertThat(duplicate).hasMessageContaining("Encountered exception while executing function");
    assertStatus(400, () -> run("import", "undone", note, new Note("b", "another key", 1)));
    assertThat(JavaSdk.itemsOf(notes, "undone")).isEmpty();
    assertThat(feed.read()).isEmpty();
  }

  @Test
  void aProcedureThatWritesUntilItIsDeclinedCommits() {
    procedure(
        "fill",
        """
        function (size) {
          let count = 0;
          while (__.createDocument(__.getSelfLink(), {k: 'full', text: 'x'.repeat(size)})) count++;
          __.response.setBody(count);
        }""");

    int count = Integer.parseInt(run("fill", "full", 50_000).getResponseAsString());

    assertThat(count).isPositive();
    assertThat(JavaSdk.itemsOf(notes, "full")).hasSize(count);
  }

  @Test
  void concurrentRunsAndPatchesLoseNoUpdate() throws Exception {
    notes.createItem(new Note("a", "counter", 0));
    PartitionKey key = new PartitionKey("counter");
    CosmosPatchOperations patch = CosmosPatchOperations.create().increment("/n", 1);
    IntFunction<Integer> increment =
        thread ->
            thread % 3 == 0
                ? notes.patchItem("a", key, patch, Note.class).getItem().n()
                : Integer.parseInt(run("increment", "counter", "a").getResponseAsString());

    List<List<Integer>> counts =
        together(6, thread -> Stream.generate(() -> increment.apply(thread)).limit(8).toList());

    assertThat(counts.stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 48).boxed().toList());
    assertThat(JavaSdk.itemsOf(notes, "counter")).containsExactly("a=48");
  }

  @Test
  void triggersRunOnlyWhenNamedAndShareTheWritesTransaction() {
    trigger(
        "double",
        TriggerType.PRE,
        TriggerOperation.CREATE,
        "() => { const item = __.request.getBody(); item.n *= 2; __.request.setBody(item); }");
    trigger(
        "audit",
        TriggerType.POST,
        TriggerOperation.ALL,
        """
        function () {
          const {id, k, n} = __.response.getBody();
          __.createDocument(__.getSelfLink(), {id: __.request.getOperationType() + ' ' + id, k, n});
          if (n > 100) throw new Error('too much');
        }""");
    CosmosItemRequestOptions both =
        new CosmosItemRequestOptions()
            .setPreTriggerInclude(List.of("double"))
            .setPostTriggerInclude(List.of("audit"));

    assertThat(notes.createItem(new Note("a", "fired", 2), both).getItem().n()).isEqualTo(4);
    notes.createItem(new Note("b", "fired", 2));
    assertStatus(400, () -> notes.createItem(new Note("c", "fired", 60), both));
    assertStatus(
        400,
        () -> notes.replaceItem(new Note("b", "fired", 3), "b", new PartitionKey("fired"), both));

    assertThat(JavaSdk.itemsOf(notes, "fired")).containsExactly("Create a=4", "a=4", "b=2");
    assertThat(scripts.getTrigger("double").read().getProperties().getTriggerOperation())
        .isEqualTo(TriggerOperation.CREATE);
    assertThat(scripts.readAllTriggers()).hasSize(2);
    scripts.getTrigger("audit").delete();
    assertThat(status(() -> notes.createItem(new Note("d", "fired", 1), both).getStatusCode()))
        .isIn(400, 404);
  }

  @Test
  void aQueryCallsAFunction() {
    IntStream.range(0, 5).forEach(n -> notes.createItem(new Note("u" + n, "udf", n)));
    scripts.createUserDefinedFunction(new CosmosUserDefinedFunctionProperties("f", "n => n * n"));
    String sql = "SELECT VALUE udf.f(c.n) FROM c WHERE c.k = 'udf' AND udf.f(c.n) > 3 ORDER BY c.n";
    Callable<List<Integer>> query =
        () ->
            notes.queryItems(sql, new CosmosQueryRequestOptions(), Integer.class).stream().toList();
    procedure(
        "ask",
        "sql => __.queryDocuments(__.getSelfLink(), sql, (e, r) => __.response.setBody(e ?? r))");
    CosmosUserDefinedFunction function = scripts.getUserDefinedFunction("f");

    assertThat(notes.queryItems(sql, new CosmosQueryRequestOptions(), Integer.class))
        .containsExactly(4, 9, 16);
    assertThat(run("ask", "udf", sql).getResponseAsString()).isEqualTo("[4,9,16]");
    function.replace(function.read().getProperties().setBody("n => { throw new Error('boom'); }"));
    assertThatThrownBy(query::call).hasMessageContaining("boom");
    function.delete();
    assertStatus(400, query::call);
    assertThat(scripts.readAllUserDefinedFunctions()).isEmpty();
  }

  @Test
  @Tag("extended")
  void anEndlessScriptIsStoppedWhileOtherKeysTakeWrites() {
    List<Instant> rounds = roundsBeside("endless", "for (;;);");

    // The first rounds may overtake the script, and the last may follow it.
    Instant wellUnderWay = rounds.get(0).plusSeconds(2);
    assertThat(rounds).filteredOn(wellUnderWay::isBefore).hasSizeGreaterThan(2);
  }

  @Test
  @Tag("extended")
  void aHungryScriptIsStoppedAndFailsNoOtherRequest() {
    assertThat(roundsBeside("hungry", "for (const all = []; ; ) all.push([all.length]);"))
        .isNotEmpty();
  }

  /** Writes and runs a procedure, over and over until the loop is stopped, and says when. */
  private static List<Instant> roundsBeside(String id, String loop) {
    procedure(id, "k => { __.createDocument(__.getSelfLink(), {k}); " + loop + " }");
    String otherKey = "beside " + id;
    notes.createItem(new Note("a", otherKey, 0));
    List<Instant> rounds = new ArrayList<>();

    CompletableFuture<Integer> runaway =
        CompletableFuture.supplyAsync(() -> status(() -> run(id, id, id).getStatusCode()));
    while (!runaway.isDone()) {
      rounds.add(Instant.now());
      notes.upsertItem(new Note("b", otherKey, 0));
      run("increment", otherKey, "a");
    }

    assertThat(runaway.join()).isEqualTo(408);
    assertThat(JavaSdk.itemsOf(notes, id)).isEmpty();
    assertThat(JavaSdk.itemsOf(notes, otherKey)).containsExactly("a=" + rounds.size(), "b=0");
    return rounds;
  }
}
