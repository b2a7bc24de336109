package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.proto.api.Fault;
import io.orrery.server.Ports;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Metrics, health and {@code orrery top}, on two regions. */
class MonitoringTest {
  private static final Path FILES = Path.of(System.getProperty("orrery.root"), "deploy/monitoring");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir static Path folder;
  private static LocalCluster cluster;
  private static OrreryClient client;
  private static Container orders;
  private static int port;

  @BeforeAll
  static void start() throws IOException {
    int first = Ports.freeBlock(100);
    port = first + 99;
    cluster =
        LocalCluster.start(
            LocalOptions.in(folder)
                .regions("west", "east")
                .nodes(1)
                .port(first)
                .monitoringPort(port));
    client = OrreryClient.builder(ClusterFile.read(folder)).build();
    orders =
        client
            .createDatabase("secret-shop")
            .execute()
            .createContainer(
                ContainerSpec.of("secret-orders", "/id").withCapacity(Capacity.SERVERLESS))
            .execute();
    for (int i = 0; i < 5; i++) {
      orders.create(Map.of("id", "secret-" + i, "total", i)).execute();
    }
  }

  @AfterAll
  static void stop() {
    client.close();
    cluster.close();
  }

  private static HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** The sum of the series that have all the labels. */
  private static double sum(String name, String... labels) throws Exception {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + "{") && Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Test
  void countsRequestsAndTheirCostAndNamesNothingOfTheClients() throws Exception {
    double charge = orders.read("secret-1", Key.of("secret-1")).execute().requestCharge();
    orders.read("none", Key.of("none")).executeAsync().exceptionally(missing -> null).join();

    String reads = "operation=\"read_item\"";
    await()
        .untilAsserted(
            () -> assertThat(sum("orrery_request_duration_seconds_count", reads)).isEqualTo(2));
    assertThat(sum("orrery_requests_total", reads, "status=\"200\"")).isOne();
    assertThat(sum("orrery_requests_total", reads, "status=\"404\"")).isOne();
    assertThat(sum("orrery_request_units_total", reads)).isBetween(charge, 2 * charge);
    assertThat(sum("orrery_items_bytes", "west-1")).isPositive();
    assertThat(sum("orrery_raft_log_bytes", "west-1")).isPositive();
    assertThat(get("/metrics").body()).doesNotContain("secret", cluster.key());
    assertThat(get("/health/live").statusCode()).isEqualTo(200);
    assertThat(get("/health/ready").statusCode()).isEqualTo(200);
    assertThat(get("/dbs").statusCode()).isEqualTo(404);
  }

  @Test
  void showsARegionFallBehindAndCatchUp() throws Exception {
    client
        .admin()
        .fault(
            Fault.newBuilder()
                .setKind(Fault.Kind.DELAY)
                .setA("west")
                .setB("east")
                .setRoundTripMillis(800)
                .build())
        .execute();
    await()
        .until(
            () -> {
              orders.upsert(Map.of("id", "late")).execute();
              return sum("orrery_region_lag_commits", "of_region=\"east\"") > 0
                  && sum("orrery_region_lag_seconds", "of_region=\"east\"") > 0;
            });
    client.admin().heal().execute();
    await().until(() -> sum("orrery_region_lag_commits") == 0);
  }

  @Test
  void servesEveryMetricThatTheAlertsTheDashboardAndTheManualName() throws Exception {
    Pattern metric = Pattern.compile("\\b(orrery|process|jvm)_[a-z_]*[a-z]\\b");
    for (String file :
        List.of("alerts.yaml", "grafana/dashboards/orrery.json", "../../docs/monitoring.md")) {
      List<String> named =
          metric
              .matcher(Files.readString(FILES.resolve(file)))
              .results()
              .map(MatchResult::group)
              .toList();
      assertThat(named).hasSizeGreaterThan(10);
      await()
          .untilAsserted(
              () ->
                  assertThat(
                          get("/metrics")
                              .body()
                              .lines()
                              .map(line -> line.replaceFirst("[{ ].*", "")))
                      .containsAll(named));
    }
  }

  @Test
  void topGroupsQueriesByShapeAcrossNodesAndShowsNoLiteral() throws IOException {
    orders
        .query(
            "SELECT * FROM c WHERE c.total > 1 AND c.id IN ('secret-a', \"secret-b\", 'secret-2')")
        .firstPage()
        .execute();
    orders
        .query("SELECT *  FROM c\nWHERE c.total > 2.5 AND c.id IN ('secret-3') -- secret-c")
        .region("east")
        .firstPage()
        .execute();
    orders.upsert(Map.of("id", "large", "pad", "x".repeat(500_000))).execute();

    JsonNode shapes = top("--by", "calls");
    assertThat(shapes.get(0).path("shape").asText())
        .isEqualTo("SELECT * FROM c WHERE c.total > ? AND c.id IN (?)");
    assertThat(shapes.get(0).path("calls").asInt()).isEqualTo(2);
    assertThat(shapes.get(0).path("rows").asInt()).isEqualTo(2);
    assertThat(shapes.get(0).path("container").asText()).isEqualTo("secret-orders");
    assertThat(top("--log").valueStream())
        .anyMatch(
            row ->
                row.path("shape").asText().equals("upsert_item")
                    && row.path("requestUnits").asDouble() > 100);
    assertThat(CommandRun.of("top", "--data", folder.toString()).out())
        .contains("secret-shop/secret-orders", "IN (?)");
  }

  @Test
  @Tag("extended")
  void countsTheElectionsThatARestartBrings() throws Exception {
    cluster.stopNode("east-1");
    assertThat(get("/metrics").body()).doesNotContain("east-1");
    cluster.startNode("east-1").join();
    await().until(() -> sum("orrery_elections_total", "east-1") > 0);
  }

  private static JsonNode top(String... options) throws IOException {
    CommandRun run =
        CommandRun.of(
            Stream.concat(
                    Stream.of("top", "--json", "--data", folder.toString()), Stream.of(options))
                .toArray(String[]::new));
    assertThat(run.exitCode()).as(run.err()).isZero();
    return new ObjectMapper().readTree(run.out()).path("operations");
  }

  @Test
  @Tag("extended")
  void prometheusAcceptsTheMetricsTheRulesAndTheDashboardsQueries(@TempDir Path scratch)
      throws Exception {
    Path metrics =
        Files.writeString(
            scratch.resolve("metrics"),
            get("/metrics")
                .body()
                .lines()
                .filter(line -> line.contains("orrery_"))
                .collect(Collectors.joining("\n", "", "\n")));
    ObjectNode rules = new ObjectMapper().createObjectNode();
    ArrayNode queries =
        rules.putArray("groups").addObject().put("name", "panels").putArray("rules");
    for (String query :
        new ObjectMapper()
            .readTree(FILES.resolve("grafana/dashboards/orrery.json").toFile())
            .findValuesAsText("expr")) {
      queries
          .addObject()
          .put("record", "panel" + queries.size())
          .put("expr", query.replace("$__rate_interval", "1m"));
    }
    Path panels = Files.writeString(scratch.resolve("panels.yaml"), rules.toString());

    for (String check :
        List.of(
            "check metrics",
            "check config prometheus.yaml",
            "test rules alerts.test.yaml",
            "check rules " + panels)) {
      Process promtool =
          new ProcessBuilder(("promtool " + check).split(" ", 4))
              .directory(FILES.toFile())
              .redirectInput(metrics.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(promtool.waitFor()).as(check + ": " + output).isZero();
    }
  }
}
