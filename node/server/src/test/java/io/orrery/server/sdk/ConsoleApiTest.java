package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.orrery.api.console.ConsoleApi;
import io.orrery.engine.Engine;
import io.orrery.engine.Gate;
import io.orrery.model.Limits;
import io.orrery.server.sdk.RestClient.Answer;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the console's page asks of a node, without a browser. */
class ConsoleApiTest {
  private static final String STATUS = "{admin: {status: {}}}";
  private static final String TARGET = "target: {database: 'd', container: 'c'}";

  private static TestAccount account;
  private static RestClient http;
  private static String token;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    http = new RestClient(account);
    token = signIn(account.key());
    http.call("POST", "dbs", "{\"id\":\"d\"}");
    http.call("POST", "dbs/d/colls", "{\"id\":\"c\",\"partitionKey\":{\"paths\":[\"/id\"]}}");
  }

  @AfterAll
  static void stop() {
    account.close();
  }

  @Test
  void servesThePageAndAllThatItNamesUnderAStrictPolicy() throws Exception {
    assertThat(http.send(http.unsigned("_console")).header("location")).isEqualTo("/_console/");
    Answer page = http.send(http.unsigned("_console/"));
    assertThat(page.header("content-security-policy"))
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe", "*", "http", "data:");
    List<String> files =
        Pattern.compile("(?:src|href)=\"([^\"]+)")
            .matcher(page.http().body())
            .results()
            .map(found -> found.group(1))
            .toList();
    assertThat(files).contains("js/main.js", "lib/ace/ace.js");
    for (String file : files) {
      Answer first = http.send(http.unsigned("_console/" + file));
      Answer again =
          http.send(
              http.unsigned("_console/" + file).header("if-none-match", first.header("etag")));
      assertThat(List.of(first.status(), again.status())).as(file).containsExactly(200, 304);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "none.js",
        "js",
        "js/../index.html",
        "js/%2e%2e/index.html",
        "../Asset.class",
        "api/call"
      })
  void servesNoOtherFile(String path) throws Exception {
    assertThat(http.send(http.unsigned("_console/" + path)).status()).isEqualTo(404);
  }

  @Test
  void takesCallsOnlyBetweenSigningInAndOut() throws Exception {
    assertThat(post("sign-in", "", "d3Jvbmc=").status()).isEqualTo(401);
    assertThat(post("sign-in", "", "not Base64!").status()).isEqualTo(401);
    assertThat(post("call", "", batch(STATUS)).status()).isEqualTo(401);
    assertThat(post("call", account.key(), batch(STATUS)).status()).isEqualTo(401);

    String own = signIn(account.key());
    assertThat(call(own, STATUS).at("/admin/status/writeRegion").asText()).isEqualTo("west");
    post("sign-out", own, "");
    assertThat(post("call", own, batch(STATUS)).status()).isEqualTo(401);
  }

  @Test
  void aLinkSignsInOnce() throws Exception {
    String ticket = account.consoleLink().replaceFirst(".*/_console/#ticket=", "");
    assertThat(post("call", ticket, batch(STATUS)).status()).isEqualTo(401);
    Answer first = post("redeem", "", ticket);
    assertThat(first.http().body()).doesNotContain(account.key());
    assertThat(call(first.json().get("token").asText(), STATUS).get("status").asInt())
        .isEqualTo(200);
    assertThat(post("redeem", "", ticket).status()).isEqualTo(401);
  }

  @Test
  void aLinkLastsAnHourAndASignInTwelve() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    ConsoleApi console =
        new ConsoleApi(
            new Gate(() -> account.node("west-1"), Engine.Entrance.ACCOUNT, now::get), now::get);
    Function<String, String> redeem =
        link ->
            console
                .admit(head("redeem", ""))
                .run()
                .apply(ByteString.copyFromUtf8(link.split("=", -1)[1]))
                .join()
                .getBody()
                .toStringUtf8()
                .split("\"", -1)[3];
    String prompt = console.oneTimeLink(account.key());
    String late = console.oneTimeLink(account.key());

    now.set(now.get().plus(Duration.ofMinutes(59)));
    String own = redeem.apply(prompt);
    now.set(now.get().plus(Duration.ofMinutes(2)));
    assertThatThrownBy(() -> redeem.apply(late)).hasMessageContaining("expired");

    now.set(now.get().plus(Duration.ofHours(11)));
    assertThat(console.admit(head("call", own)).signedIn()).isTrue();
    now.set(now.get().plus(Duration.ofHours(1)));
    assertThatThrownBy(() -> console.admit(head("call", own))).hasMessageContaining("expired");
  }

  @Test
  void aSignInCanDoWhatItsKeyCanUntilThatIsRevoked() throws Exception {
    String key = base64("a read-only key".repeat(4));
    call(token, "{admin: {setKey: {slot: 'PRIMARY_READONLY', secret: '" + key + "'}}}");
    String reader = signIn(key);
    assertThat(call(reader, STATUS).get("status").asInt()).isEqualTo(200);
    assertThat(call(reader, upsert("{\"id\":\"no\"}")).get("status").asInt()).isEqualTo(403);
    assertThat(call(reader, "{admin: {fault: {kind: 'HEAL'}}}").get("status").asInt())
        .isEqualTo(403);

    call(token, "{admin: {setKey: {slot: 'PRIMARY_READONLY'}}}");
    Answer refused = post("call", reader, batch(STATUS));
    assertThat(refused.status()).isEqualTo(401);
    assertThat(refused.http().body()).contains("revoked");
  }

  @Test
  void carriesTheLargestItemUnchanged() throws Exception {
    String start = "{\"id\":\"big\",\"n\":9007199254740993,\"x\":1.10,\"pad\":\"";
    String members = start + "p".repeat(Limits.MAX_ITEM_BYTES - start.length() - 2) + "\"";
    JsonNode written = call(token, upsert(members + "}"));
    assertThat(new String(written.get("body").binaryValue(), UTF_8).startsWith(members)).isTrue();
  }

  @Test
  void relaysOnlyPointReadsAndOnlyToRegions() throws Exception {
    call(token, upsert("{\"id\":\"a\"}"));
    String read = "{%s, relayTo: '%s', readItem: {id: 'a', key: {values: [{text: 'a'}]}}}";
    JsonNode relayed = call(token, read.formatted(TARGET, "west"));
    assertThat(relayed.get("status").asInt()).isEqualTo(200);
    assertThat(relayed.get("relayedNanos").asLong()).isPositive();
    assertThat(call(token, read.formatted(TARGET, "mars")).get("message").asText())
        .contains("no region");
    assertThat(call(token, "{relayTo: 'west', admin: {status: {}}}").get("status").asInt())
        .isEqualTo(400);
  }

  @Test
  void countsReadsAndWritesOfItemsAndNothingElse() throws Exception {
    String ask = "{admin: {traffic: {}}}";
    JsonNode before = call(token, ask).at("/admin/traffic/0");
    call(token, upsert("{\"id\":\"t\"}"));
    call(token, "{" + TARGET + ", query: {text: 'SELECT 1'}}");
    call(token, "{" + TARGET + ", readFeed: {}}");
    call(token, STATUS);

    await()
        .untilAsserted(
            () -> {
              JsonNode after = call(token, ask).at("/admin/traffic/0");
              assertThat(after.get("reads").asLong() - before.get("reads").asLong()).isEqualTo(2);
              assertThat(after.get("writes").asLong() - before.get("writes").asLong()).isEqualTo(1);
              assertThat(after.get("writeNanos").asLong())
                  .isGreaterThan(before.get("writeNanos").asLong());
            });
  }

  @Test
  void answersACallThatOutlastsItsWaitWith408() throws Exception {
    String held = "{" + TARGET + ", readChanges: {now: {}}}";
    String from = call(token, held).get("continuation").asText();
    String waiting =
        "{%s, readChanges: {waitMillis: 1500, scope: {page: {continuation: '%s'}}}}"
            .formatted(TARGET, from);
    assertThat(post("call?wait=20", token, batch(waiting)).json().at("/responses/0/status").asInt())
        .isEqualTo(408);
  }

  @Test
  void refusesBadInput() throws Exception {
    String many = String.join(",", Collections.nCopies(65, STATUS));
    for (String body :
        List.of("{", "[]", "[".repeat(100_000), batch("{nonsense: 1}"), batch(many))) {
      assertThat(post("call", token, body).status()).isEqualTo(400);
    }
    assertThat(post("call?wait=soon", token, batch(STATUS)).status()).isEqualTo(400);
    assertThat(post("call", token, " ".repeat(4 << 20)).status()).isEqualTo(413);
    assertThat(post("sign-in", "", "A".repeat(8 << 10)).status()).isEqualTo(413);
  }

  private static DefaultHttpRequest head(String path, String token) {
    DefaultHttpRequest head =
        new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/_console/api/" + path);
    head.headers().set("authorization", "Bearer " + token);
    return head;
  }

  private static String signIn(String key) throws Exception {
    return post("sign-in", "", key).json().get("token").asText();
  }

  private static String upsert(String item) {
    return "{%s, writeItem: {kind: 'UPSERT', body: '%s'}}".formatted(TARGET, base64(item));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  /** Protobuf's parser needs no quotes on names, and takes single ones. */
  private static String batch(String requests) {
    return "{requests: [" + requests + "]}";
  }

  private static JsonNode call(String token, String request) throws Exception {
    return post("call", token, batch(request)).json().at("/responses/0");
  }

  private static Answer post(String path, String token, String body) throws Exception {
    return http.send(
        http.unsigned("_console/api/" + path)
            .header("authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }
}
