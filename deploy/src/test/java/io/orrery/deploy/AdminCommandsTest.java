package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ObjectArrays;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.client.Session;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test leaves the cluster healed, under Session, with west writing. */
@Tag("extended")
class AdminCommandsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @TempDir static Path folder;
  private static LocalCluster cluster;
  private static OrreryClient client;
  private static Container items;

  @BeforeAll
  static void start() throws IOException {
    cluster = LocalCluster.start(LocalOptions.in(folder).unthrottled().nodes(1).freePorts());
    client = OrreryClient.builder(ClusterFile.read(folder)).build();
    items =
        client
            .createDatabase("d")
            .execute()
            .createContainer(ContainerSpec.of("c", "/id"))
            .execute();
    items.upsert(Map.of("id", "first")).execute();
  }

  @AfterAll
  static void stop() {
    client.close();
    cluster.close();
  }

  @BeforeEach
  void settle() {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(json("status").get("regions"))
                    .allMatch(region -> region.get("healthy").asBoolean())
                    .allMatch(region -> region.get("membership").asText().equals("member")));
  }

  @Test
  void statusShowsTheLagOfARegionThatIsCutOff() throws IOException {
    assertThat(text("fault isolate europe")).isEqualTo("Faults in force: isolate europe.");
    items.upsert(Map.of("id", "behind")).execute();

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              JsonNode status = json("status");
              assertThat(status.get("writeRegion").asText()).isEqualTo("west");
              assertThat(status.at("/regions/2/name").asText()).isEqualTo("europe");
              assertThat(status.at("/regions/2/lagOps").longValue()).isPositive();
              assertThat(status.at("/regions/2/lagMillis").longValue()).isPositive();
              assertThat(status.at("/faults/0/kind").asText()).isEqualTo("isolate");
            });
    assertThat(text("fault heal")).isEqualTo("No faults are in force.");
  }

  @Test
  void configureChangesThePolicyAndStatusSetsLagAgainstIt() {
    assertThat(
            text(
                "configure --consistency BoundedStaleness --max-staleness-ops 50"
                    + " --max-staleness-seconds 7 --failover automatic --priorities west,europe,east"))
        .endsWith(
            "BoundedStaleness (K = 50 commits, T = 7 s), automatic failover."
                + " Priorities: west, europe, east.");
    assertThat(text("status")).containsPattern("d/c +0 +east +east-1 .* \\d+ of 50 +\\d+ of 7000");

    assertThat(
            text(
                "configure --consistency Session --failover default --priorities west,east,europe"))
        .contains("Session, manual failover");
  }

  @Test
  void failoverReturnsOnceTheRegionTakesWrites() throws IOException {
    assertThat(json("failover east").get("writeRegion").asText()).isEqualTo("east");
    assertThat(items.upsert(Map.of("id", "moved")).region("east").execute().region())
        .isEqualTo("east");

    assertThat(text("failover west")).startsWith("Writes go to west");
  }

  @Test
  void aForcedFailoverWarnsAndItsLostWritesAreListed() throws IOException {
    String conflicts = "conflicts --database d --container c";
    assertThat(text(conflicts)).isEqualTo("There are no conflicts.");
    text("fault isolate west");
    items.inSession(new Session()).upsert(Map.of("id", "stranded")).region("west").execute();
    await().atMost(PATIENCE).until(() -> !json("status").at("/regions/0/healthy").asBoolean(true));

    CommandRun forced = run("failover east --force");
    assertThat(forced.exitCode()).as(forced.err()).isZero();
    assertThat(forced.err()).startsWith("Warning: Writes that have not left west will be lost");
    text("fault heal");

    await().atMost(PATIENCE).until(() -> json(conflicts).size() == 1);
    String id = json(conflicts).at("/0/id").asText();
    assertThat(text(conflicts + " list")).startsWith(id).contains("stranded");
    text(conflicts + " delete " + id);
    assertThat(json(conflicts)).isEmpty();
    settle();
    assertThat(json("verify").get("identical").asBoolean()).isTrue();
    text("failover west");
  }

  @Test
  void aRegionComesAndGoes() throws IOException {
    assertThat(text("region add asia")).endsWith("Priorities: west, east, europe, asia.");
    assertThat(items.items().region("asia").firstPage().execute().items()).isNotEmpty();
    assertThat(text("verify --database d --container c")).endsWith("Partitions: 1, replicas: 4.");

    assertThat(text("region remove asia")).endsWith("Priorities: west, east, europe.");

    assertThat(ClusterFile.read(folder).regions())
        .map(ClusterFile.Region::name)
        .containsExactly("west", "east", "europe");
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(cluster.nodeFolder("asia-1")).doesNotExist());
  }

  @Test
  void faultsAddUpUntilTheyAreHealed() throws IOException {
    text("fault delay west east 20ms");

    assertThat(text("fault cut east-1 europe --one-way"))
        .isEqualTo("Faults in force: delay west east 20ms, cut-one-way east-1 europe.");
    assertThat(json("fault heal")).isEmpty();
  }

  @Test
  void anEndpointCanBeGivenInsteadOfTheFolder() {
    List<String> arguments =
        List.of("status", "--endpoint", cluster.endpoint(), "--ca=" + cluster.caCertificate());
    String[] common = arguments.toArray(String[]::new);

    assertThat(CommandRun.of(ObjectArrays.concat(common, "--key=" + cluster.key())).out())
        .startsWith("Writes go to west");
    CommandRun wrongKey = CommandRun.of(ObjectArrays.concat(common, "--key=d3Jvbmc="));
    assertThat(wrongKey.exitCode()).isEqualTo(1);
    assertThat(wrongKey.err()).hasLineCount(1).contains("key").doesNotContain("d3Jvbmc=");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "failover mars|There is no region 'mars'",
        "fault cut west mars|There is no region or node 'mars'",
        "fault cut west|Expected: orrery fault cut A B",
        "fault delay west east 200|expected a duration such as 200ms",
        "fault isolate west --one-way|--one-way goes only with cut",
        "configure|Give a setting to change",
        "configure --consistency Weak|expected Strong, BoundedStaleness",
        "configure --max-staleness-ops 0|--max-staleness-ops: expected a whole number from 1",
        "configure --priorities west|must name each region once",
        "region remove west|Fail over to another region first",
        "region add ../x|expected a name",
        "conflicts delete --database d --container c|delete takes ids",
        "verify --database d|--database and --container go together"
      })
  void aMistakeIsOneLineAndAFailure(String command, String message) {
    CommandRun run = run(command);

    assertThat(run.exitCode()).isNotZero();
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).startsWith("orrery: ").contains(message);
  }

  @Test
  void changesThroughputSplitsAndShowsTheHotKey() throws IOException {
    Container grown =
        client.database("d").createContainer(ContainerSpec.of("grown", "/id")).execute();
    String target = " --database d --container grown";

    assertThat(text("throughput --manual 700" + target))
        .isEqualTo("700 RU/s, manual. It may be lowered to 400.");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(text("split" + target))
                    .isEqualTo("Split range 0. The ranges are now 1, 2."));
    assertThat(grown.upsert("{\"id\":\"hot\"}").execute().requestCharge()).isEqualTo(5.9);
    assertThat(json("status").get("usage").findValuesAsText("key")).contains("[\"hot\"]");
    assertThat(text("status")).contains("[\"hot\"] 100%");
    assertThat(run("drain west-1").err()).contains("Add one first");
    grown.drop().execute();
  }

  private static CommandRun run(String command) {
    return CommandRun.of(ObjectArrays.concat(command.split(" "), "--data=" + folder));
  }

  private static String text(String command) {
    CommandRun run = run(command);
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run.out().strip();
  }

  private static JsonNode json(String command) throws IOException {
    return new ObjectMapper().readTree(text(command + " --json"));
  }
}
