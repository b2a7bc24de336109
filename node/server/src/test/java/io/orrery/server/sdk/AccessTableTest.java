package io.orrery.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import com.google.protobuf.util.JsonFormat;
import io.grpc.Status;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.ApiProto;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.server.Ports;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tries every route and call with every kind of credential. The tables are in resources/access, and
 * a route or an operation that has no row there fails a test here.
 */
class AccessTableTest {
  /** How the front ends spell a path that is not a resource's. */
  private static final Pattern FIXED_PATH = Pattern.compile("(?:case|PATH =|ROOT =) \"(/[^\"]+)\"");

  private static int monitoringPort;
  private static TestAccount account;
  private static RestClient rest;
  private static GrpcCaller grpc;
  private static RntbdClient direct;
  private static Suspects suspects;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    monitoringPort = Ports.freeBlock(1);
    account = TestAccount.monitored(folder, monitoringPort);
    rest = new RestClient(account);
    grpc = new GrpcCaller(account, account.key());
    direct = new RntbdClient(account);
    suspects = new Suspects(account, rest);
  }

  @AfterAll
  static void stop() throws IOException {
    direct.close();
    grpc.close();
    account.close();
  }

  @TestFactory
  Stream<DynamicTest> routes() throws IOException {
    return table("routes")
        .map(
            row ->
                dynamicTest(
                    String.join(" ", row),
                    () -> suspects.check(row.get(0), as -> Route.of(row).send(rest.as(as)))));
  }

  @TestFactory
  Stream<DynamicTest> routesInDirectMode() throws IOException {
    return table("routes")
        .map(Route::of)
        .filter(Route::isInDirectMode)
        .map(
            route ->
                dynamicTest(
                    route.toString(),
                    () -> suspects.check(route.allowed(), as -> route.send(direct, rest.as(as)))));
  }

  @Test
  void directModeServesNoFrameThatNoRowBecomes() throws IOException {
    for (int code = 1; code < 0x100; code++) {
      if (!Route.OPERATIONS.containsValue(code)) {
        assertThat(direct.call(code, Map.of(0x4D, 1), "").body())
            .contains("does not support the operation");
      }
      if (!Route.RESOURCES.containsValue(code)) {
        direct.send(RntbdClient.frame(code, RntbdClient.READ, Map.of(0x4D, 1), new byte[0]));
        assertThat(direct.receive().body()).contains("does not support resources");
      }
    }
    assertThat(table("routes").map(Route::of).filter(Route::isInDirectMode).map(Route::operation))
        .containsAll(Route.OPERATIONS.keySet());
  }

  @TestFactory
  Stream<DynamicTest> calls() throws IOException {
    return table("calls")
        .map(
            row ->
                dynamicTest(
                    String.join(" ", row),
                    () -> suspects.check(row.get(0), as -> status(as, request(row.get(1))))));
  }

  /** Only a key signs in there. ConsoleApiTest has the sign-ins that expire or are revoked. */
  @TestFactory
  Stream<DynamicTest> callsThroughTheConsole() throws Exception {
    String writer = console("sign-in", "", account.key()).json().get("token").asText();
    String reader = console("sign-in", "", suspects.readOnlyKey()).json().get("token").asText();
    String token = suspects.lettered('w').headers("", "", "").get("authorization");
    assertThat(console("sign-in", "", token).status()).isEqualTo(401);
    return table("calls")
        .map(
            row ->
                dynamicTest(
                    String.join(" ", row),
                    () -> {
                      String batch =
                          JsonFormat.printer()
                              .print(RequestBatch.newBuilder().addRequests(request(row.get(1))));
                      int asWriter =
                          console("call", writer, batch).json().at("/responses/0/status").asInt();
                      int asReader =
                          console("call", reader, batch).json().at("/responses/0/status").asInt();

                      assertThat(asWriter).isNotIn(401, 403).isBetween(200, 499);
                      assertThat(asReader).isEqualTo(row.get(0).contains("R") ? asWriter : 403);
                      assertThat(console("call", token, batch).status()).isEqualTo(401);
                    }));
  }

  @Test
  void theConsoleRefusesACallThatIsTooWideToParse() throws Exception {
    String writer = console("sign-in", "", account.key()).json().get("token").asText();

    assertThat(
            console("call", writer, "{requests:[" + "{},".repeat(200_000) + "{}]}").http().body())
        .contains("JSON tokens");
  }

  @TestFactory
  Stream<DynamicTest> openRoutes() throws IOException {
    return table("open")
        .map(
            row ->
                dynamicTest(
                    String.join(" ", row),
                    () -> {
                      String[] line = row.get(1).split(" ");
                      String base =
                          row.get(0).equals("clients")
                              ? account.endpoint()
                              : "http://127.0.0.1:" + monitoringPort;
                      RestClient.Answer answer =
                          rest.send(
                              HttpRequest.newBuilder(URI.create(base + line[1]))
                                  .method(line[0], HttpRequest.BodyPublishers.noBody()));

                      assertThat(answer.status()).isEqualTo(Integer.parseInt(row.get(2)));
                      assertThat(answer.http().body())
                          .doesNotContain(account.key(), "type=resource", "dbs/d");
                    }));
  }

  @Test
  void everyFixedPathHasARow() throws IOException {
    List<String> rows = table("open").map(row -> row.get(1)).toList();
    List<String> paths = new ArrayList<>();
    for (Path module : MoreFiles.listFiles(Path.of(System.getProperty("orrery.root"), "node"))) {
      for (Path file : MoreFiles.fileTraverser().breadthFirst(module.resolve("src/main/java"))) {
        if (file.toString().matches(".*/orrery/(api|server)/.*\\.java")) {
          FIXED_PATH
              .matcher(Files.readString(file))
              .results()
              .forEach(path -> paths.add(path.group(1)));
        }
      }
    }

    assertThat(paths)
        .contains("/_health", "/metrics")
        .allSatisfy(path -> assertThat(rows).as("the rows").anyMatch(row -> row.endsWith(path)));
  }

  @Test
  void everyOperationHasARow() throws IOException {
    List<Request> rows = table("calls").map(row -> request(row.get(1))).toList();

    assertThat(ApiProto.getDescriptor().getServices())
        .flatMap(service -> service.getMethods())
        .map(MethodDescriptor::getName)
        .containsExactly("Call");
    assertEveryChoice(Request.getDefaultInstance(), rows.stream());
    assertEveryChoice(AdminRequest.getDefaultInstance(), rows.stream().map(Request::getAdmin));
    assertThat(rows.stream().map(row -> row.getQuery().getSubject().getValueDescriptor()))
        .containsAll(QueryOperation.Subject.getDescriptor().getValues());
  }

  @Test
  void everyResourceRouteWithoutARowIsNotServed() throws Exception {
    Set<String> rows =
        table("routes")
            .filter(row -> row.size() < 3 || !row.get(2).contains("application/sql"))
            .map(row -> shape(row.get(1)))
            .collect(Collectors.toSet());
    List<String> tried = new ArrayList<>();
    for (Object kind : Class.forName("io.orrery.api.cosmos.ResourceKind").getEnumConstants()) {
      String path = pathOf(kind);
      for (String method : List.of("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")) {
        for (String route :
            List.of(method + " /" + path, method + " /" + path.replaceFirst("/x$", ""))) {
          if (!rows.contains(shape(route))) {
            tried.add(route);
            assertThat(Route.of(List.of("", route)).send(rest))
                .as(route + " needs a row")
                .isEqualTo(405);
          }
        }
      }
    }
    assertThat(tried).contains("PATCH /dbs/x");
  }

  @Test
  void aContinuationDoesNotLeadOutOfATokensKey() {
    for (String key : List.of("b", "c", "d", "e", "f")) {
      call('*', "write_item {kind: UPSERT body: '{\"id\":\"secret\",\"k\":\"" + key + "\"}'}");
    }
    for (String read :
        List.of(
            "read_feed {%s}",
            "read_changes {scope {%s}}",
            "query {text: 'SELECT * FROM c' scope {%s}}",
            "query {text: 'SELECT * FROM c ORDER BY c.id' scope {%s}}")) {
      Response wide = call('*', read.formatted("page {max_items: 1}"));
      String page = "page {continuation: '" + wide.getContinuation() + "'}";

      assertThat(call('*', read.formatted(page)).toString()).as(read).contains("secret");
      assertThat(call('k', read.formatted("key $a " + page)).toString())
          .as(read)
          .doesNotContain("secret");
    }
  }

  @Test
  void aRidDoesNotLeadOutOfATokensKey() throws Exception {
    String[] self =
        rest.call("POST", "dbs/d/colls/c/docs", "{\"id\":\"byRid\",\"k\":\"c\"}")
            .json()
            .get("_self")
            .asText()
            .split("/");
    String target =
        "target {by_rid: true database: '%s' container: '%s'} ".formatted(self[1], self[3]);

    assertThat(call('k', target + "read_item {key $a id: '" + self[5] + "'}").getStatus())
        .isEqualTo(404);
    assertThat(
            call('k', target + "write_item {kind: DELETE key $a id: '" + self[5] + "'}")
                .getStatus())
        .isEqualTo(404);
    assertThat(call('i', target + "read_item {key $a id: '" + self[5] + "'}").getStatus())
        .isEqualTo(403);
    assertThat(
            call('k', "write_item {kind: UPSERT key $a body: '{\"id\":\"z\",\"k\":\"c\"}'}")
                .getStatus())
        .isEqualTo(400);
    assertThat(
            call(
                    'i',
                    "write_item {kind: REPLACE key $a id: 'x' body: '{\"id\":\"y\",\"k\":\"a\"}'}")
                .getStatus())
        .isEqualTo(400);
  }

  private static Stream<List<String>> table(String name) throws IOException {
    return Resources.readLines(Resources.getResource("access/" + name + ".txt"), UTF_8).stream()
        .filter(line -> !line.startsWith("#"))
        .map(line -> Arrays.stream(line.split("\\|")).map(String::strip).toList());
  }

  private static RestClient.Answer console(String call, String bearer, String body)
      throws Exception {
    return rest.send(
        rest.unsigned("_console/api/" + call)
            .header("authorization", "Bearer " + bearer)
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static Request request(String text) {
    Request.Builder request =
        Request.newBuilder()
            .setTarget(Target.newBuilder().setDatabase("d").setContainer("c").setUser("u"));
    try {
      TextFormat.merge(text.replaceAll("\\$([ab])\\b", "{values {text: '$1'}}"), request);
    } catch (TextFormat.ParseException e) {
      throw new AssertionError(text, e);
    }
    return request.build();
  }

  private static Response call(char as, String request) {
    return grpc.call(suspects.lettered(as), request(request));
  }

  private static int status(Credential as, Request request) {
    try {
      return grpc.call(as, request).getStatus();
    } catch (CompletionException e) {
      return switch (Status.fromThrowable(e).getCode()) {
        case UNAUTHENTICATED -> 401;
        case PERMISSION_DENIED -> 403;
        default -> throw e;
      };
    }
  }

  private static void assertEveryChoice(Message type, Stream<? extends Message> rows) {
    var choice = type.getDescriptorForType().getRealOneofs().get(0);
    assertThat(
            rows.map(row -> row.getOneofFieldDescriptor(choice))
                .filter(Objects::nonNull)
                .map(FieldDescriptor::getName))
        .as("the operations with a row")
        .containsAll(choice.getFields().stream().map(FieldDescriptor::getName).toList());
  }

  /** A route with x for each id. */
  private static String shape(String route) {
    return route.replaceAll("(/[^/]+)/[^/]+", "$1/x");
  }

  private static String pathOf(Object kind) throws ReflectiveOperationException {
    Object parent = field(kind, "parent");
    if (parent == null) {
      return "";
    }
    String above = pathOf(parent);
    return (above.isEmpty() ? "" : above + "/") + field(kind, "segment") + "/x";
  }

  private static Object field(Object kind, String name) throws ReflectiveOperationException {
    Field field = kind.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(kind);
  }
}
