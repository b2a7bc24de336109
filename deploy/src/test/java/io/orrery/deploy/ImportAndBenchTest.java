package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.client.ClusterFile;
import io.orrery.client.ContainerSpec;
import io.orrery.client.DatabaseInfo;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.proto.SharedData;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The two commands that fill a container, against one real node. */
class ImportAndBenchTest {
  private static final String GOOD = "{\"id\":\"a\",\"k\":1}\n";

  @TempDir static Path data;
  private static LocalCluster cluster;
  private static OrreryClient client;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    cluster =
        LocalCluster.start(
            LocalOptions.in(data)
                .unthrottled()
                .regions("west")
                .nodes(1)
                .consistency(ConsistencyLevel.STRONG)
                .freePorts());
    client = OrreryClient.builder(ClusterFile.read(data)).build();
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    cluster.close();
  }

  private static CommandRun run(String words, String... more) {
    return CommandRun.of(
        Stream.of(words.split(" "), more, new String[] {"--data", data.toString()})
            .flatMap(Stream::of)
            .toArray(String[]::new));
  }

  private CommandRun importText(String text, String options) throws IOException {
    return run("import " + options, Files.writeString(folder.resolve("in.json"), text).toString());
  }

  private static JsonNode json(CommandRun run) throws IOException {
    assertThat(run.exitCode()).as(run.err()).isZero();
    return new ObjectMapper().readTree(run.out());
  }

  @Test
  void importingTheVolcanoesTwiceLeavesEachOnce() throws IOException {
    String file = SharedData.path("conformance/datasets/volcanoes.json").toString();
    String command = "import --database geo --container volcanoes --json";

    assertThat(json(run(command + " --partition-key /Country", file)).get("created").asInt())
        .isEqualTo(1576);
    assertThat(json(run(command, file)).get("replaced").asInt()).isEqualTo(1576);

    assertThat(client.container("geo", "volcanoes").items().stream()).hasSize(1576);
  }

  @Test
  void saysWhatItDidWithIdsAndKeysAndDoesTheSameAgain() throws IOException {
    String text = "{\"id\":7,\"k\":\"x\",\"price\":1.10}\n{\"k\":\"x\"}\n{\"id\":\"7\"}\n";
    String options = "--database ids --container c --partition-key /k";

    CommandRun first = importText(text, options);
    CommandRun second = importText(text, options);

    assertThat(first.out())
        .contains("3 new, 0 replaced", "numeric id", "Had no id", "undefined key");
    assertThat(first.err()).contains("Wrote 3 items (100%)");
    assertThat(second.out()).contains("0 new, 3 replaced");
    assertThat(client.container("ids", "c").read("7", Key.of("x")).execute().item().toString())
        .contains("\"price\":1.10");
    assertThat(importText(text, options.replace("/k", "/id")).err())
        .contains("The partition key of ids/c is /k, not /id");
  }

  @Test
  void keepsTheLastOfCollidingRowsWhenAsked() throws IOException {
    StringBuilder text = new StringBuilder("{\"id\":\"a\",\"k\":2}\n");
    for (int version = 1; version <= 300; version++) {
      text.append("{\"id\":\"a\",\"k\":1,\"v\":").append(version).append("}\n");
    }

    JsonNode summary =
        json(
            importText(
                text.toString(),
                "--database last --container c --partition-key /k --keep-last --json"));

    assertThat(summary.get("items").asInt()).isEqualTo(2);
    assertThat(summary.get("superseded").asInt()).isEqualTo(299);
    assertThat(
            client
                .container("last", "c")
                .read("a", Key.of(1))
                .execute()
                .item()
                .tree()
                .get("v")
                .asInt())
        .isEqualTo(300);
  }

  static Stream<Arguments> badInput() {
    return Stream.of(
        Arguments.of("line 2: Not valid JSON", GOOD + "{\"id\":", "/k"),
        Arguments.of("line 2: The item's id must not contain", GOOD + "{\"id\":\"a/b\"}", "/k"),
        Arguments.of("line 2: The partition key must be", GOOD + "{\"id\":\"b\",\"k\":[]}", "/k"),
        Arguments.of(
            "line 2: Item 2 and item 1 (line 1) both have the id 'a'",
            GOOD + "{\"id\":\"a\",\"k\":1.0}",
            "/k"),
        Arguments.of("are identical and have no id", "[{\"k\":1},{\"k\":1}]", "/k"),
        Arguments.of("a single object without an id", "{\"items\":[" + GOOD + "]}", "/id"),
        Arguments.of("No item has a value at the partition key /K", GOOD, "/K"),
        Arguments.of("path 'k' is not valid", GOOD, "k"),
        Arguments.of("The file is empty", "\n", "/k"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badInput")
  void badInputChangesNothing(String message, String text, String keyPath) throws IOException {
    CommandRun run =
        importText(text, "--database untouched --container c --partition-key " + keyPath);

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(client.databases().stream().map(DatabaseInfo::id)).doesNotContain("untouched");
  }

  @Test
  void doesNotGuessAPartitionKey() throws IOException {
    assertThat(importText(GOOD, "--database none --container c").err())
        .contains("give --partition-key");
  }

  @Test
  void namesTheLineOfARowThatTheServerRefuses() throws IOException {
    client
        .createDatabase("unique")
        .execute()
        .createContainer(ContainerSpec.of("c", "/k").withUniqueKey("/email"))
        .execute()
        .create("{\"id\":\"old\",\"k\":1,\"email\":40}")
        .execute();
    String text =
        IntStream.rangeClosed(1, 50)
            .mapToObj(line -> "{\"id\":\"%d\",\"k\":1,\"email\":%d}\n".formatted(line, line))
            .collect(Collectors.joining());

    assertThat(importText(text, "--database unique --container c").err())
        .contains("line 40: ", "(409)", "items were written");
  }

  @Test
  void benchRunsFeedsAndTransactions() throws IOException {
    String workloads = "feed,full-feed,processor,patch,batch,procedure";
    JsonNode results =
        json(run(
                "bench --json --concurrency 4 --items 100 --warmup 0s --duration 150ms --workload "
                    + workloads))
            .get("results");

    assertThat(results)
        .allMatch(result -> result.get("operations").asLong() > 0)
        .extracting(result -> result.get("workload").asText())
        .containsExactly(workloads.split(","));
  }

  @ParameterizedTest
  @CsvSource({
    "grpc, indexed-query scan read strong-read ycsb-b ycsb-a write bulk",
    "rest, indexed-query scan read strong-read write"
  })
  void benchRunsEveryWorkloadAndCleansUp(String api, String workloads) throws IOException {
    JsonNode results =
        json(run(
                "bench --json --concurrency 4 --items 100 --warmup 100ms --duration 200ms --interface "
                    + api))
            .get("results");

    assertThat(results)
        .extracting(result -> result.get("workload").asText())
        .containsExactly(workloads.split(" "));
    assertThat(results)
        .allSatisfy(
            result -> {
              assertThat(result.get("interface").asText()).isEqualTo(api);
              assertThat(result.get("operations").asLong()).isPositive();
              assertThat(result.get("serverCpuMicrosPerOp").isNull()).isTrue();
            });
    assertThat(client.databases().stream())
        .noneMatch(database -> database.id().startsWith("bench"));
  }
}
