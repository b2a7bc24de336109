package io.orrery.server.sdk;

import static io.orrery.server.sdk.RntbdClient.CREATE;
import static io.orrery.server.sdk.RntbdClient.ITEM;
import static io.orrery.server.sdk.RntbdClient.READ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDiagnostics;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.server.sdk.RntbdClient.Answer;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What is particular to direct mode: addresses, the SDK's quorum logic, and bad frames. */
class DirectModeTest {
  private static final byte[] NO_PAYLOAD = {};

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;
  private static CosmosContainer notes;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneStrongNode(folder);
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder);
    notes = JavaSdk.create(client, "notes", 1);
    notes.createItem(Note.of("a", 1));
  }

  @AfterAll
  static void stop() {
    sdk.close();
    account.close();
  }

  @ParameterizedTest
  @EnumSource(ConsistencyLevel.class)
  void aWriteAReadAndAMissEachTakeOneRequest(ConsistencyLevel level) throws Exception {
    CosmosItemRequestOptions options = new CosmosItemRequestOptions().setConsistencyLevel(level);
    String id = level.name();

    var written = notes.createItem(Note.of(id, 1), options);
    var found = notes.readItem(id, new PartitionKey(id), options, Note.class);
    CosmosException missed =
        catchThrowableOfType(
            CosmosException.class,
            () -> notes.readItem("none", new PartitionKey("none"), options, Note.class));

    assertThat(statuses(written.getDiagnostics())).containsExactly("201/0");
    assertThat(statuses(found.getDiagnostics())).containsExactly("200/0");
    assertThat(statuses(missed.getDiagnostics())).containsExactly("404/0");
  }

  @Test
  void anErrorThatNoReplicaServedIsNotTakenForALaggingSession() throws Exception {
    CosmosContainer session =
        JavaSdk.container(
            sdk.client(builder -> builder.consistencyLevel(ConsistencyLevel.SESSION)), "notes");
    session.upsertItem(Note.of("b", 1));

    CosmosException refused =
        catchThrowableOfType(
            CosmosException.class,
            () -> session.readItem("b", new PartitionKey("k".repeat(3000)), Note.class));

    assertThat(statuses(refused.getDiagnostics())).containsExactly("400/0");
  }

  @Test
  void aClientHearsOfASplitBeforeItsWriteIsApplied() throws Exception {
    CosmosContainer split = JavaSdk.create(client, "split", 1);
    IntStream.range(0, 8).forEach(n -> split.createItem(Note.of("early" + n, n)));
    account.split(JavaSdk.DATABASE, "split", "0");

    var written = split.createItem(Note.of("late", 1));

    assertThat(statuses(written.getDiagnostics())).containsExactly("410/1007", "201/0");
    assertThat(written.getSessionToken()).matches("[12]:.*");
  }

  @Test
  void addressesHaveTheHostAndPortThatTheClientUsed() throws Exception {
    String rid = notes.read().getProperties().getResourceId();
    String databaseRid =
        client.getDatabase(JavaSdk.DATABASE).read().getProperties().getResourceId();
    String feed = "dbs/" + databaseRid + "/colls/" + rid + "/docs";
    String[] signed = new RestClient(account).signature("get", "docs", rid.toLowerCase());
    String question =
        "GET //addresses/?$resolveFor=%s&$partitionKeyRangeIds=0 HTTP/1.1\r\n".formatted(feed)
            + "host: mapped.example:18081\r\nconnection: close\r\n";

    assertThat(askOverHttp(question + "%s: %s\r\n%s: %s\r\n\r\n".formatted((Object[]) signed)))
        .startsWith("HTTP/1.1 200")
        .contains("\"rntbd://mapped.example:18081/ranges/0/primary/\"");
    assertThat(askOverHttp(question + "\r\n")).startsWith("HTTP/1.1 401");
    assertThat(askOverHttp(question.replace("Ids=0", "Ids=0/1") + "\r\n"))
        .startsWith("HTTP/1.1 400");
  }

  @Test
  void aSignatureHoldsOnlyForWhatItWasMadeFor() throws Exception {
    try (RntbdClient direct = new RntbdClient(account)) {
      Map<Integer, Object> tokens = direct.tokens(READ, "notes", "a");
      int delete = 5;

      assertThat(direct.call(delete, tokens, "").status()).isEqualTo(401);
      assertThat(direct.call(READ, tokens, "").status()).isEqualTo(200);
      tokens.remove(0x01);
      assertThat(direct.call(READ, tokens, "").status()).isEqualTo(401);
    }
  }

  @Test
  void aRequestThatIsWellFramedButWrongLeavesTheConnectionOpen() throws Exception {
    try (RntbdClient direct = new RntbdClient(account)) {
      Map<Integer, Object> read = direct.tokens(READ, "notes", "a");
      String large = "{\"id\":\"large\",\"k\":\"" + "x".repeat(3 << 20) + "\"}";

      assertThat(direct.call(0x0E, read, "{}").body()).contains("does not support the operation");
      assertThat(direct.call(CREATE, direct.tokens(CREATE, "notes", "large"), large).status())
          .isEqualTo(413);
      assertThat(direct.call(READ, read, "").status()).isEqualTo(200);
    }
  }

  @Test
  void answersMoreRequestsAtOnceThanItRuns() throws Exception {
    int count = 200;
    try (RntbdClient direct = new RntbdClient(account)) {
      for (int n = 0; n < count; n++) {
        Map<Integer, Object> tokens = direct.tokens(CREATE, "notes", "many" + n);
        tokens.put(0x4D, n);
        byte[] item = ("{\"id\":\"many" + n + "\"}").getBytes(UTF_8);
        direct.send(RntbdClient.frame(ITEM, CREATE, tokens, item));
      }
      List<Answer> answers = new ArrayList<>();
      while (answers.size() < count) {
        answers.add(direct.receive());
      }

      assertThat(answers)
          .allMatch(answer -> answer.body().contains("\"many" + answer.requestId() + "\""))
          .map(Answer::requestId)
          .doesNotHaveDuplicates();
    }
  }

  static Stream<byte[]> badFrames() {
    byte[] withPayload = RntbdClient.frame(ITEM, CREATE, Map.of(0x4D, 1), new byte[1]);
    withPayload[withPayload.length - 2] = 0x7F;
    byte[] unknownType = RntbdClient.frame(ITEM, READ, Map.of(0x4D, 1), NO_PAYLOAD);
    unknownType[26] = 0x63;
    byte[] overrun = RntbdClient.frame(ITEM, READ, Map.of(0x4D, "1"), NO_PAYLOAD);
    overrun[28] = 0x10;
    return Stream.of(
        HexFormat.of().parseHex("ffffffff"),
        HexFormat.of().parseHex("03000000"),
        Arrays.copyOf(withPayload, withPayload.length - 1),
        unknownType,
        overrun,
        RntbdClient.frame(ITEM, READ, Map.of(), NO_PAYLOAD),
        RntbdClient.frame(0, 0, Map.of(), NO_PAYLOAD));
  }

  @ParameterizedTest
  @MethodSource("badFrames")
  void aMalformedOrOversizedFrameClosesItsConnectionAlone(byte[] frame) throws Exception {
    try (RntbdClient bystander = new RntbdClient(account);
        RntbdClient direct = new RntbdClient(account)) {
      direct.send(frame);

      assertThatThrownBy(direct::receive).isInstanceOf(EOFException.class);
      assertThat(bystander.call(READ, bystander.tokens(READ, "notes", "a"), "").status())
          .isEqualTo(200);
    }
  }

  @Test
  void signedRequestsWithRandomTokensAreAllAnsweredWithoutAServerError() throws Exception {
    Random random = new Random(1);
    int[] operations = {READ, READ, CREATE, 0x09, 0x0F, 0x13, 0x25};
    List<String> bodies = List.of("", "{\"id\":\"f\"}", "{\"query\":\"SELECT * FROM c\"}", "[{}]");
    try (RntbdClient direct = new RntbdClient(account)) {
      for (int n = 0; n < 1500; n++) {
        int operation = operations[random.nextInt(operations.length)];
        Map<Integer, Object> tokens = direct.tokens(operation, "notes", "f");
        for (int extra = 0; extra < 12; extra++) {
          byte[] junk = new byte[random.nextInt(12)];
          random.nextBytes(junk);
          tokens.put(4 + random.nextInt(252), random.nextBoolean() ? junk : random.nextInt(6) - 1);
        }
        tokens.put(0x4D, n);

        Answer answer = direct.call(operation, tokens, bodies.get(random.nextInt(bodies.size())));

        assertThat(answer.requestId()).isEqualTo(n);
        assertThat(answer.status()).as("request %d: %s", n, answer.body()).isLessThan(500);
      }
    }
  }

  @Test
  @Tag("extended")
  void aNodeThatIsStoppingTellsItsClientsToSendAgainElsewhere(@TempDir Path folder)
      throws Exception {
    TestAccount stopping = TestAccount.oneNode(folder);
    try (RntbdClient direct = new RntbdClient(stopping)) {
      Map<Integer, Object> read = direct.tokens(READ, "none", "a");
      assertThat(direct.call(READ, read, "").status()).isEqualTo(404);

      CompletableFuture<Void> stopped = WriteLoad.inThread(stopping::close);

      await()
          .pollInterval(Duration.ofMillis(10))
          .until(() -> direct.call(READ, read, "").status() == 410);
      assertThatThrownBy(direct::receive).isInstanceOf(EOFException.class);
      stopped.join();
    }
  }

  /** The status and sub-status of each request that the SDK sent in direct mode. */
  private static List<String> statuses(CosmosDiagnostics diagnostics) throws IOException {
    return new ObjectMapper()
        .readTree(diagnostics.toString()).findValues("storeResult").stream()
            .map(result -> result.get("statusCode") + "/" + result.get("subStatusCode"))
            .toList();
  }

  private static String askOverHttp(String request) throws Exception {
    URI endpoint = URI.create(account.endpoint());
    try (Socket socket =
        account.tls().getSocketFactory().createSocket(endpoint.getHost(), endpoint.getPort())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
