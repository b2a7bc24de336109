package io.orrery.script;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import io.orrery.model.OrreryException;
import io.orrery.model.PercentEncoding;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server-side API, and the limits that need not wait for the clock. */
class SandboxTest {
  private static final Sandbox SANDBOX = new Sandbox(Duration.ofMinutes(1), Duration.ofMinutes(1));

  private final MapStore store = new MapStore();

  @AfterAll
  static void stop() {
    SANDBOX.close();
  }

  private String run(String statements) {
    try (Run run = SANDBOX.open(store.scope())) {
      String source =
          "async function () { const link = __.getSelfLink(), answer = __.response.setBody;\n%s }";
      return run.procedure(source.formatted(statements), ByteString.EMPTY)
          .toStringUtf8()
          .replace('"', '\'');
    }
  }

  private OrreryException failureOf(String statements) {
    return catchThrowableOfType(OrreryException.class, () -> run(statements));
  }

  @Test
  void aProcedureTakesArgumentsAndMayBeFollowedByHelpers() {
    String source =
        """
        // Greets.
        function greet(name, times) { getContext().getResponse().setBody(hello(name).repeat(times)); }
        function hello(name) { return `¡${name}!`; };""";
    try (Run run = SANDBOX.open(store.scope())) {
      assertThat(run.procedure(source, copyFromUtf8("[\"😀\", 2]")).toStringUtf8())
          .isEqualTo("\"¡😀!¡😀!\"");
      assertThat(run.procedure("() => 1", ByteString.EMPTY)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "42", "function ( {", "var x = 1;", "missing"})
  void onlyAFunctionPassesTheCheck(String source) {
    SANDBOX.check("function () { throw 1; }");
    OrreryException refusal =
        catchThrowableOfType(OrreryException.class, () -> SANDBOX.check(source));
    assertThat(refusal.status()).isEqualTo(400);
    assertThat(refusal).hasMessageStartingWith("Encountered exception while compiling");
  }

  @Test
  void callbacksRunInOrderAfterTheirCallerReturns() {
    assertThat(
            run(
                """
                const seen = [];
                answer(seen);
                __.createDocument(link, {id: 'a'}, (e, item) => {
                  __.createDocument(link, '{"id": "a"}', {}, (e) => seen.push(e.number));
                  seen.push(item.id);
                });
                __.readDocument(link + 'docs/x', {ifNoneMatch: 'e'}, (e, item, o) => seen.push(o));
                seen.push('returned');"""))
        .isEqualTo("['returned','a',{'notModified':true},409]");
  }

  @Test
  void promisesAndLongChainsOfCallbacksWork() {
    assertThat(
            run(
                """
                const create = () => new Promise((done) => __.createDocument(link, {}, done));
                for (let i = 0; i < 300; i++) await create();
                answer('done');"""))
        .isEqualTo("'done'");
    assertThat(store.items.keySet()).hasSize(300).allMatch(id -> id.length() == 36);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          throw new Error('boom')                                          | 0    | Error: boom
          throw new Error(1234, 'boom')                                    | 1234 | (script:2:
          throw 'text'                                                     | 0    | = text
          throw {code: 7}                                                  | 0    | {"code":7}
          class Mine extends Error {}; throw new Mine('mine')              | 0    | mine
          __.deleteDocument(link + 'docs/x')                               | 404  | No such item.
          __.readDocument(link + 'docs/x', (e) => { throw e; })            | 404  | No such item.
          (async () => { await 1; null.x; })()                             | 0    | TypeError
          try { getContext().abort(new Error('no')); } catch (e) {}        | 0    | Error: no
          __.createDocument('dbs/shop/colls/other', {})                    | 400  | outside
          __.readDocument('dbs/shop/colls/orders2/docs/a')                 | 400  | outside
          __.readDocument(link)                                            | 400  | document link
          __.createDocument(link, 5)                                       | 400  | an object
          __.createDocument(link, {text: 'x'.repeat(5e6)})                 | 413  | too large
          __.request.setBody(1)                                            | 403  | pre-trigger
          const a = []; a.push(a); answer(a)                               | 0    | TypeError
          (function deep() { deep(); })()                                  | 0    | RangeError
          await import('/etc/hostname')                                    | 0    | Error
          """)
  void aThrowIsABadRequestWithTheErrorsNumber(String statements, int subStatus, String text) {
    OrreryException failure = failureOf(statements);
    assertThat(failure)
        .hasMessageStartingWith("Encountered exception while executing function. Exception = ")
        .hasMessageContaining(text);
    assertThat(List.of(failure.status(), failure.subStatus())).containsExactly(400, subStatus);
  }

  @Test
  void linksAndOptionsBecomeRequests() {
    run(
        """
        const ignore = () => {};
        __.replaceDocument(link + 'docs/R==/', {id: 'a'}, {etag: 'e1'}, ignore);
        __.deleteDocument(__.getAltLink() + '/docs/a b', {etag: 'e2'}, ignore);
        __.upsertDocument(__.getAltLink(), {n: 1}, {disableAutomaticIdGeneration: true});
        __.queryDocuments(link, {query: 'Q', parameters: [{name: '@a', value: 1}]},
            {pageSize: -1, continuation: 'c'}, ignore);""");

    assertThat(store.requests)
        .extracting(request -> request.getTarget().getByRid())
        .containsExactly(true, false, false, false);
    assertThat(store.requests.subList(0, 3))
        .extracting(Request::getWriteItem)
        .containsExactly(
            write(WriteItem.Kind.REPLACE, "R==", "{\"id\":\"a\"}", "e1"),
            write(WriteItem.Kind.DELETE, "a b", "", "e2"),
            write(WriteItem.Kind.UPSERT, "", "{\"n\":1}", ""));
    var query = store.requests.get(3).getQuery();
    assertThat(query.getText()).isEqualTo("Q");
    assertThat(query.getParameters().toStringUtf8()).isEqualTo("[{\"name\":\"@a\",\"value\":1}]");
    assertThat(query.getScope().getPage().getMaxItems()).isEqualTo(-1);
    assertThat(query.getScope().getPage().getContinuation()).isEqualTo("c");
  }

  private static WriteItem write(WriteItem.Kind kind, String id, String body, String etag) {
    return WriteItem.newBuilder()
        .setKind(kind)
        .setId(id)
        .setBody(copyFromUtf8(body))
        .setIfMatch(etag)
        .build();
  }

  @Test
  void writesStopBeingAcceptedBeforeTheTransactionIsFull() {
    assertThat(
            run(
                """
                let count = 0;
                while (__.createDocument(link, {text: 'x'.repeat(100000)})) count++;
                answer([count, __.createDocument(link, {}), __.readDocuments(link)]);"""))
        .isEqualTo("[18,false,true]");
    assertThat(store.items).hasSize(18);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          filter(x => x.n % 200 == 50).pluck('n')                               | [[50,250],[450]]
          filter(x => x.n < 3).sortByDescending(x => x.n).map(x => x.n * 2)     | [[4,2],[0]]
          filter(x => x.n > 497).sortBy(x => -x.n).pluck('id')                  | [['1499','1498']]
          filter(x => x.n == 499).pluck('tags').flatten()                       | [['a','b']]
          filter(x => x.n == 499).pluck('tags').flatten(true)                   | [['a',['b']]]
          filter(x => x.n == 499).unwind(x => x.tags, (x, tag) => x.n + tag)    | [['499a','499b']]
          pluck('absent')                                                       | [[]]
          """)
  void integratedQueriesFillEachPageFromTheWholePartition(String steps, String pages) {
    for (int n = 0; n < 500; n++) {
      store.create(
          copyFromUtf8("{\"id\":\"%d\",\"n\":%d,\"tags\":[\"a\",[\"b\"]]}".formatted(1000 + n, n)));
    }
    String statements =
        """
        const pages = [];
        answer(pages);
        (function next(continuation) {
          __.chain().STEPS.value({pageSize: 2, continuation}, (e, rows, options) => {
            if (e) throw e;
            pages.push(rows);
            if (options.continuation) next(options.continuation);
          });
        })();""";
    assertThat(run(statements.replace("STEPS", steps))).isEqualTo(pages);
  }

  @Test
  void anIntegratedQueryWithNoCallbackAnswersWithItsRows() {
    store.create(copyFromUtf8("{\"id\":\"a\",\"n\":1}"));
    assertThat(run("if (!__.pluck('n').isAccepted) throw 1;")).isEqualTo("'[1]'");
  }

  @Test
  void triggersChangeTheirOwnBody() {
    ByteString item = copyFromUtf8("{\"id\":\"a\",\"big\":9007199254740993}");
    try (Run run = SANDBOX.open(store.scope())) {
      assertThat(run.preTrigger("() => __.request.getBody()", "Create", item)).isEqualTo(item);
      assertThat(run.preTrigger("() => __.request.getBody()", "Delete", ByteString.EMPTY))
          .isEmpty();
      String pre = "() => __.request.setBody({op: __.request.getValue('OperationType')})";
      assertThat(run.preTrigger(pre, "Create", item).toStringUtf8())
          .isEqualTo("{\"op\":\"Create\"}");
      String post = "() => { __.response.getBody().id = __.request.getBody().id; }";
      assertThat(run.postTrigger(post, "Create", item, copyFromUtf8("{}")).toStringUtf8())
          .isEqualTo("{\"id\":\"a\"}");
    }
  }

  @Test
  void functionsTakeUndefinedAndHaveNoContext() {
    try (Run run = SANDBOX.open(null)) {
      String types = "(a, b) => [typeof a, b, typeof getContext, typeof __].join()";
      assertThat(run.function(types, Arrays.asList(null, "1")))
          .isEqualTo("\"undefined,1,undefined,undefined\"");
      assertThat(run.function("x => x.y", List.of("{}"))).isNull();
      assertThat(
              catchThrowableOfType(
                  OrreryException.class, () -> run.function("x => x.y", List.of())))
          .hasMessageContaining("TypeError");
      assertThat(run.function("x => x.y", List.of("{\"y\":null}"))).isEqualTo("null");
    }
  }

  @Test
  void aProceduresQueryMayCallAFunctionOfTheSameRun() {
    AtomicReference<Run> self = new AtomicReference<>();
    Store calling =
        request ->
            Response.newBuilder()
                .setStatus(200)
                .addItems(copyFromUtf8(self.get().function("x => x + 1", List.of("1"))))
                .build();
    try (Run run = SANDBOX.open(new Scope("d", "c", "dbs/D/colls/C/", calling))) {
      self.set(run);
      String source =
          "() => __.queryDocuments(__.getSelfLink(), 'Q', (e, rows) => __.response.setBody(rows))";
      assertThat(run.procedure(source, ByteString.EMPTY).toStringUtf8()).isEqualTo("[2]");
    }
  }

  @Test
  void aRunWhoseStoreIsUnavailableIsLostWhateverTheScriptDoes() {
    Store away = request -> OrreryException.unavailable("Not now.").toResponse();
    try (Run run = SANDBOX.open(new Scope("d", "c", "dbs/D/colls/C/", away))) {
      String source = "() => __.readDocuments(__.getSelfLink(), () => {})";
      OrreryException lost =
          catchThrowableOfType(
              OrreryException.class, () -> run.procedure(source, ByteString.EMPTY));
      assertThat(lost.status()).isEqualTo(503);
    }
  }

  @Test
  void theLogIsFormattedAndFitsAHeader() {
    try (Run run = SANDBOX.open(store.scope())) {
      run.procedure(
          "() => { console.log('%s%%', 5, {a: 1}); console.log(';'); }", ByteString.EMPTY);
      assertThat(run.log()).isEqualTo("5% {\"a\":1};");
      run.procedure("() => { for (let i = 0; i < 9000; i++) console.log('é'); }", ByteString.EMPTY);
      assertThat(PercentEncoding.encode(run.log()).length()).isBetween(7990, 8000);
    }
  }

  @Test
  void aRunSeesNothingOfTheHostOrOfEarlierRuns() {
    run("globalThis.left = 1; Object.prototype.behind = 1; JSON.parse = null; /(a)/.test('a');");
    assertThat(
            run(
                """
                const names = ['left', 'behind', 'Java', 'java', 'Packages', 'Polyglot', 'Graal',
                    'load', 'loadWithNewGlobal', 'print', 'read', 'quit', 'require', 'host'];
                answer([names.filter((name) => eval('typeof ' + name) != 'undefined'),
                    JSON.parse('1'), RegExp.$1]);"""))
        .isEqualTo("[[],1,'']");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'x'.repeat(5e6)", "'é'.repeat(3e6)"})
  void aResponseOverTheLimitIsRefused(String body) {
    assertThat(failureOf("answer(" + body + ")").status()).isEqualTo(413);
  }

  @Test
  void overflowingTheStackInsideAnOperationHarmsNoOtherRun() {
    String deep =
        """
        let tries = 0;
        (function deep() {
          try { deep(); } catch (e) { if (tries++ < 200) { __.readDocuments(link); throw e; } }
        })();
        throw 1;""";
    run("__.readDocuments(link)");
    assertThat(failureOf(deep).status()).isIn(400, 408);
    assertThat(run("__.readDocuments(link, (e, items) => answer(items))")).isEqualTo("[]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'x'.repeat(2 ** 29).toUpperCase()",
        "new Array(1e9).fill(0)",
        "new ArrayBuffer(2 ** 30)",
        "const all = []; for (;;) try { all.push(new Uint8Array(1e5)); } catch (e) {}"
      })
  void aHungryScriptIsStoppedAndABystanderGoesOn(String statements) {
    try (Run bystander = SANDBOX.open(null)) {
      String counter = "() => globalThis.count = (globalThis.count ?? 0) + 1";
      bystander.function(counter, List.of());

      OrreryException failure = failureOf(statements);

      assertThat(failure).hasMessageContaining("too much memory");
      assertThat(failure.status()).isEqualTo(408);
      assertThat(bystander.function(counter, List.of())).isEqualTo("2");
    }
  }

  @Test
  void aBystanderThatAllocatesMoreButKeepsNothingIsNotBlamed() {
    try (Run bystander = SANDBOX.open(null)) {
      bystander.function("() => { for (let i = 0; i < 5e3; i++) new Uint8Array(1e5); }", List.of());

      assertThat(failureOf("for (const all = []; ; ) all.push(new Uint8Array(1e5));"))
          .hasMessageContaining("too much memory");

      OrreryException lost =
          catchThrowableOfType(
              OrreryException.class, () -> bystander.function("() => 1", List.of()));
      assertThat(lost.status()).isEqualTo(503);
    }
  }
}
