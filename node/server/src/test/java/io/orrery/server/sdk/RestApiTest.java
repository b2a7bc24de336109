package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.KeySignature;
import io.orrery.server.sdk.RestClient.Answer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The REST API without an SDK in between, above all on bad input. */
class RestApiTest {
  private static final String KEY = "x-ms-documentdb-partitionkey";
  private static final String DOCS = "dbs/d/colls/c/docs";

  /** Only bad requests are sent here, so it must stay empty. */
  private static final String UNTOUCHED = "dbs/d/colls/untouched/docs";

  private static TestAccount account;
  private static RestClient rest;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    rest = new RestClient(account);
    assertThat(rest.call("POST", "dbs", "{\"id\":\"d\"}").status()).isEqualTo(201);
    createContainer("c", "400");
    createContainer("untouched", "400");
  }

  @AfterAll
  static void stop() throws Exception {
    account.close();
  }

  @Test
  void answersTheDotNetSdkInTheFormsThatItReads() throws Exception {
    // A HybridRow batch that reads the item b.
    byte[] batch =
        Base64.getDecoder().decode("gfDY/38BCgAAAIHx2P9/EAAAAJpziseBcFThfxMCAAAAAgAAAAFi");
    Answer results =
        rest.send(
            rest.request(
                "POST",
                UNTOUCHED,
                batch,
                KEY,
                "[1]",
                "x-ms-cosmos-is-batch-request",
                "True",
                "x-ms-cosmos-batch-atomic",
                "True"));
    Answer drained =
        rest.call(
            "GET", UNTOUCHED, "", KEY, "[1]", "a-im", "Incremental Feed", "if-none-match", "*");

    assertThat(results.status()).isEqualTo(207);
    assertThat(results.http().body()).startsWith("\uFFFD").doesNotContain("statusCode");
    assertThat(drained.status()).isEqualTo(304);
    assertThat(drained.header("x-ms-item-count")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"id":"a","k":1   | [1]       | ''   | not valid JSON at line 1
          {"k":1}           | [1]       | ''   | has no id
          {"id":"a","k":1}  | ["1"]     | 1001 | partition key
          {"id":"a"}        | [null]    | 1001 | partition key
          {"id":"a","k":1}  | 1         | ''   | must be a JSON array
          {"id":"a","k":1}  | [1,2,3,4] | ''   | more than 3 values
          """)
  void refusesABadItem(String body, String key, String subStatus, String reason) throws Exception {
    Answer answer = rest.call("POST", UNTOUCHED, body, KEY, key);
    assertRefused(answer, 400, reason);
    assertThat(answer.json().get("code").asText()).isEqualTo("BadRequest");
    assertThat(answer.header("x-ms-substatus")).isEqualTo(subStatus);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET    | /docs/a | accept                       | */*    | 400 | partition key in
          GET    | /docs/a | x-ms-documentdb-partitionkey | [1,2]  | 400 | partition key
          GET    | /docs/a | x-ms-documentdb-partitionkey | []     | 400 | partition key
          GET    | /docs   | x-ms-consistency-level       | Firm   | 400 | not 'Firm'
          GET    | /docs   | x-ms-consistency-level       | Strong | 400 | not strengthen
          GET    | /docs   | x-ms-session-token           | junk   | 400 | malformed
          GET    | /docs   | x-ms-max-item-count          | many   | 400 | whole number
          GET    | /docs   | x-ms-continuation            | junk   | 400 | continuation
          GET    | /docs   | x-ms-start-epk               | junk   | 400 | hexadecimal
          GET    | /things | accept                       | */*    | 404 | 'things'
          GET    | x/docs  | accept                       | */*    | 404 | untouchedx
          PUT    | /docs   | accept                       | */*    | 405 | PUT is not allowed
          DELETE | /docs   | accept                       | */*    | 405 | DELETE is not allowed
          """)
  void refusesABadHead(
      String method, String path, String header, String value, int status, String reason)
      throws Exception {
    assertRefused(
        rest.call(method, "dbs/d/colls/untouched" + path, "", header, value), status, reason);
  }

  @Test
  void refusesAnItemPastALimit() throws Exception {
    String deep = "{\"id\":\"a\",\"x\":" + "[".repeat(128) + "]".repeat(128) + "}";
    assertRefused(rest.call("POST", UNTOUCHED, deep), 400, "nesting depth");
    byte[] big = item("a", (2 << 20) + 1).getBytes(UTF_8);
    assertRefused(rest.send(rest.request("POST", UNTOUCHED, big)), 413, "2 MB");
    var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(big));
    assertRefused(rest.send(rest.request("POST", UNTOUCHED, big).POST(chunked)), 413, "2 MB");
  }

  @Test
  void storesAnItemOfExactlyTwoMegabytes() throws Exception {
    String largest = item("largest", 2 << 20);
    var create = rest.request("POST", DOCS, largest.getBytes(UTF_8)).expectContinue(true);
    assertThat(rest.send(create).status()).isEqualTo(201);
    String read = rest.call("GET", DOCS + "/largest", "", KEY, "[{}]").http().body();
    assertThat(read.startsWith(largest.substring(0, largest.length() - 1))).isTrue();
  }

  @Test
  void refusesAWrongOrExpiredSignature() throws Exception {
    String link = "dbs/d/colls/untouched";
    String old = KeySignature.date(Instant.now().minusSeconds(16 * 60));
    String expired = new KeySignature(account.key()).authorization("post", "docs", link, old);
    String wrong = new KeySignature("d3Jvbmc=").authorization("post", "docs", link, old);
    String body = "{\"id\":\"a\"}";
    assertRefused(
        rest.call("POST", UNTOUCHED, body, "authorization", wrong), 401, "Check the account key");
    assertRefused(
        rest.call("POST", UNTOUCHED, body, "authorization", expired, "x-ms-date", old),
        403,
        "15 minutes");
    assertRefused(rest.send(rest.unsigned("")), 401, "authorization header is missing");
    assertThat(rest.send(rest.unsigned("_health")).status()).isEqualTo(200);
  }

  @Test
  void servesAnItemByItsSelfLink() throws Exception {
    Answer created = rest.call("POST", DOCS, "{\"id\":\"self\",\"k\":1}", KEY, "[1]");
    String signed = created.json().get("_rid").asText().toLowerCase(Locale.ROOT);
    var request = rest.unsigned(created.json().get("_self").asText()).header(KEY, "[1.0]");

    Answer read = rest.send(request.copy().headers(rest.signature("get", "docs", signed)));
    assertThat(read.json()).isEqualTo(created.json());
    assertThat(read.header("etag")).isEqualTo(created.json().get("_etag").asText());
    assertThat(read.header("x-ms-alt-content-path")).isEqualTo("dbs/d/colls/c");
    request.DELETE().headers(rest.signature("delete", "docs", signed));
    assertThat(rest.send(request).status()).isEqualTo(204);

    Answer gone = rest.call("GET", DOCS + "/self", "", KEY, "[1]");
    assertThat(gone.status()).isEqualTo(404);
    assertThat(gone.header("x-ms-session-token")).matches("0:\\d+#\\d+");
  }

  @Test
  void pagesThroughAContainerOrOneOfItsRanges() throws Exception {
    createContainer("feed", "18000");
    List<String> ids = IntStream.range(0, 30).mapToObj(i -> "item" + i).toList();
    for (String id : ids) {
      rest.call("POST", "dbs/d/colls/feed/docs", "{\"id\":\"%s\",\"k\":\"%1$s\"}".formatted(id));
    }
    assertThat(readFeed("accept", "*/*")).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(readFeed(KEY, "[\"item7\"]")).containsExactly("item7");

    Answer ranges = rest.call("GET", "dbs/d/colls/feed/pkranges", "");
    List<String> byRange = new ArrayList<>();
    for (JsonNode range : ranges.json().get("PartitionKeyRanges")) {
      byRange.addAll(readFeed("x-ms-documentdb-partitionkeyrangeid", range.get("id").asText()));
    }
    assertThat(ranges.json().get("_count").asInt()).isEqualTo(3);
    assertThat(byRange).containsExactlyInAnyOrderElementsOf(ids);
    String etag = ranges.header("etag");
    Answer unchanged = rest.call("GET", "dbs/d/colls/feed/pkranges", "", "if-none-match", etag);
    assertThat(unchanged.status()).isEqualTo(304);
    assertThat(unchanged.header("etag")).isEqualTo(etag);
  }

  @Test
  void answersPipelinedRequestsInOrder() throws Exception {
    String body = "{\"id\":\"p\",\"k\":\"é\"}";
    String create = head("POST", DOCS, "dbs/d/colls/c", "content-length: 19") + body;
    String round =
        create
            + head("GET", DOCS + "/p", DOCS + "/p", KEY + ": [\"é\"]")
            + "HEAD /_health HTTP/1.1\r\n\r\n"
            + create
            + head("DELETE", DOCS + "/p", DOCS + "/p", KEY + ": [\"\\u00e9\"]");
    String answers =
        converse(
            account.tls().getSocketFactory(),
            round.repeat(20) + "GET /dbs HTTP/1.1\r\nconnection: close\r\n\r\n");
    assertThat(Pattern.compile("HTTP/1.1 (\\d+)").matcher(answers).results())
        .map(status -> status.group(1))
        .containsExactly(("201 200 200 409 204 ".repeat(20) + "401").split(" "));
    assertThat(answers).doesNotContain("\"ready\"");
  }

  @Test
  void answersBrokenHttpAndCloses() throws Exception {
    SocketFactory tls = account.tls().getSocketFactory();
    assertThat(converse(tls, "hello there\r\n\r\n")).contains(" 400 ", "not valid HTTP");
    assertThat(converse(tls, "GET /dbs/%zz HTTP/1.0\r\n\r\n")).contains(" 400 ", "percent escape");
    assertThat(converse(tls, "GET /" + "x".repeat(16_400))).contains(" 414 ");
    assertThat(converse(tls, "GET / HTTP/1.1\r\nx: " + "x".repeat(65_540))).contains(" 431 ");
    String huge = "expect: 100-continue\r\ncontent-length: 9999999999";
    assertThat(converse(tls, head("POST", DOCS, "dbs/d/colls/c", huge))).startsWith("HTTP/1.1 413");
  }

  @Test
  void servesOnlyTheHealthCheckWithoutTls() throws Exception {
    SocketFactory plain = SocketFactory.getDefault();
    assertThat(converse(plain, "GET / HTTP/1.0\r\n\r\n")).contains(" 400 ", "use https://");
    assertThat(converse(plain, "GET /_health HTTP/1.0\r\n\r\n")).contains(" 200 ", "ready");
  }

  private static void assertRefused(Answer answer, int status, String reason) throws Exception {
    assertThat(answer.status()).as(answer.http().body()).isEqualTo(status);
    assertThat(answer.json().get("message").asText()).contains(reason);
    assertThat(rest.call("GET", UNTOUCHED, "").json().get("Documents")).isEmpty();
  }

  private static void createContainer(String id, String throughput) throws Exception {
    String definition = "{\"id\":\"" + id + "\",\"partitionKey\":{\"paths\":[\"/k\"]}}";
    Answer answer =
        rest.call("POST", "dbs/d/colls", definition, "x-ms-offer-throughput", throughput);
    assertThat(answer.status()).as(answer.http().body()).isEqualTo(201);
  }

  private static String item(String id, int bytes) {
    String start = "{\"id\":\"" + id + "\",\"x\":\"";
    return start + "x".repeat(bytes - start.length() - 2) + "\"}";
  }

  private static List<String> readFeed(String header, String value) throws Exception {
    List<String> ids = new ArrayList<>();
    String continuation = "";
    do {
      var request = rest.request("GET", "dbs/d/colls/feed/docs", new byte[0], header, value);
      Answer page =
          rest.send(request.headers("x-ms-max-item-count", "4", "x-ms-continuation", continuation));
      assertThat(page.json().get("Documents")).hasSizeLessThanOrEqualTo(4);
      ids.addAll(page.json().findValuesAsText("id"));
      continuation = page.header("x-ms-continuation");
    } while (!continuation.isEmpty());
    return ids;
  }

  private static String head(String method, String path, String link, String header) {
    return "%s /%s HTTP/1.1\r\n%s\r\n".formatted(method, path, header)
        + "%s: %s\r\n%s: %s\r\n\r\n".formatted((Object[]) rest.signature(method, "docs", link));
  }

  /** Sends the text, and returns all that the server says before it closes the connection. */
  private static String converse(SocketFactory sockets, String text) throws IOException {
    URI endpoint = URI.create(account.endpoint());
    try (Socket socket = sockets.createSocket(endpoint.getHost(), endpoint.getPort())) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }
}
