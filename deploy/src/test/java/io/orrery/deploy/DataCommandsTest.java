package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.google.protobuf.ByteString;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.items.Member;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on databases, containers and items, and export, against one node that throttles. */
class DataCommandsTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** JSON values that CSV makes it easy to lose, or that a spreadsheet would run. */
  private static final List<String> AWKWARD =
      List.of(
          """
          null|true|0|-1.50|1E+400|12345678901234567890|[]|{"a":[1.0,"=1"]}|""|" "|" a "|"007"|"7"|\
          "1,5"|"1.234"|"true"|"null"|"[1]"|"\\"a\\""|"a\\r\\nb"|"a;b,c"|"Total"|"é🌋"|"\\uD83D"|"'s"|\
          "=1+1"|"'=1"|"-5"|"+1"|"@a"|"\\t=1"|" =1"|"＝1"|"−5"|"#a"|"a:text\""""
              .split("\\|"));

  @TempDir static Path data;
  private static LocalCluster cluster;
  private static OrreryClient client;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.start(LocalOptions.in(data).regions("west").nodes(1).freePorts());
    client = OrreryClient.builder(ClusterFile.read(data)).build();
    succeed("container create awkward --database app --partition-key /id");
    Random random = new Random(1);
    for (int row = 0; row < 40; row++) {
      StringBuilder item = new StringBuilder("{\"id\":\"" + row + "\"");
      for (int column = 0; column < AWKWARD.size(); column++) {
        String value = AWKWARD.get(column);
        String other = AWKWARD.get(random.nextInt(AWKWARD.size()));
        item.append(",\"same%d\":%s".formatted(column, value));
        if (random.nextBoolean()) {
          String name =
              value.startsWith("\"") && !value.contains("\\u") ? value : "\"m" + column + "\"";
          item.append(",%s:%s".formatted(name, other));
        }
      }
      client.container("app", "awkward").create(item + "}").execute();
    }
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    cluster.close();
  }

  private static CommandRun run(String words, Object... more) {
    return CommandRun.of(
        Stream.of(words.split(" "), more, new Object[] {"--data", data})
            .flatMap(Stream::of)
            .map(Object::toString)
            .toArray(String[]::new));
  }

  private static String succeed(String words, Object... more) {
    CommandRun run = run(words, more);
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run.out();
  }

  private static String refusal(String words, Object... more) {
    CommandRun run = run(words, more);
    assertThat(run.exitCode()).as(run.out()).isEqualTo(1);
    return run.err();
  }

  /** Each item as the set of its own properties, with numbers as they are written. */
  private static Set<Set<String>> items(String container) {
    return client.container("app", container).items().stream()
        .map(
            item ->
                Member.allOf(ByteString.copyFrom(item.bytes())).stream()
                    .filter(member -> !Member.SYSTEM.contains(member.name()))
                    .map(member -> member.name() + " " + member.kind() + " " + member.text())
                    .collect(Collectors.toSet()))
        .collect(Collectors.toSet());
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.json", "a.jsonl.gz", "a.csv", "a.tsv"})
  void importingAnExportGivesTheSameItems(String name) {
    Path file = folder.resolve(name);

    assertThat(succeed("export --database app --container awkward", file)).contains("40 items");
    succeed("import --database app --partition-key /id --container " + name, file);

    assertThat(items(name)).hasSize(40).isEqualTo(items("awkward"));
  }

  @Test
  void noCellOfAnExportIsAFormula() throws IOException {
    String csv = succeed("export --database app --container awkward --format csv");

    String[][] rows =
        new CsvMapper().enable(CsvParser.Feature.WRAP_AS_ARRAY).readValue(csv, String[][].class);

    assertThat(Stream.of(rows).flatMap(Stream::of))
        .contains("'=1+1")
        .filteredOn(cell -> cell.matches("(?s)\\s*[-=+@＝].*"))
        .containsOnly("-1.50");
  }

  @Test
  void anExportThatFailsLeavesTheOldFile() throws IOException {
    Path file = Files.writeString(folder.resolve("old.jsonl"), "old");
    String export = "export --database app --container awkward";

    assertThat(refusal(export, file)).contains("--overwrite");
    refusal(export, file, "--overwrite", "--query", "SELECT FROM");
    assertThat(folder.toFile().list()).containsExactly("old.jsonl");
    assertThat(file).hasContent("old");

    succeed(export, file, "--overwrite", "--query", "SELECT VALUE COUNT(1) FROM c");
    assertThat(file).hasContent("40");
  }

  @Test
  void makesIdsAndKeysOfOtherFields() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("in.json"),
            "{\"rows\":[{\"n\":9007199254740993,\"at\":{\"city\":\"Oslo\"},\"day\":7.0}]}");
    String load =
        "import --database app --container joined --array rows --id /n --partition-key /key --join ";

    assertThat(refusal(load + "/at/town,/day", file)).contains("No item has a value at /at/town");
    succeed(load + "/at/city,/day", file);

    assertThat(succeed("export --database app --container joined"))
        .endsWith("\"day\":7.0,\"id\":\"9007199254740993\",\"key\":\"Oslo-7\"}\n");
  }

  @Test
  void aKeyColumnInAnotherCaseIsNotTakenForAMissingKey() throws IOException {
    succeed("container create cased --database app --partition-key /city");
    Path file = Files.writeString(folder.resolve("in.csv"), "ID,CITY\na,Oslo\n");

    assertThat(refusal("import --database app --container cased", file)).contains("/city", "case");
  }

  @Test
  void anImportWaitsOutThrottling() throws IOException {
    client
        .database("app")
        .createContainer(ContainerSpec.of("slow", "/id").withCapacity(Capacity.manual(400)))
        .execute();
    Path file =
        Files.write(
            folder.resolve("in.csv"),
            IntStream.rangeClosed(0, 150).mapToObj(row -> row == 0 ? "id" : "r" + row).toList());

    JsonNode summary =
        JSON.readTree(succeed("import --database app --container slow --json", file));

    assertThat(summary.get("created").asInt()).isEqualTo(150);
    assertThat(summary.get("requestUnits").asInt()).isGreaterThan(2 * 400);
  }

  @Test
  void managesDatabasesAndContainers() throws IOException {
    succeed("database create shop --manual 400");
    succeed(
        "container create carts --database shop --partition-key /a,/b --shared --ttl 1h"
            + " --unique-key /email --indexing-policy",
        Files.writeString(
            folder.resolve("policy.json"),
            "\uFEFF{\"includedPaths\": [{\"path\": \"/*\"}], \"excludedPaths\": [{\"path\": \"/x/*\"}]}"));

    assertThat(succeed("database list")).contains("app", "shop");
    assertThat(succeed("database show shop")).contains("carts");
    assertThat(succeed("container list --database shop")).containsPattern("carts +/a,/b +3600 s");
    assertThat(succeed("container show carts --database shop")).contains("/email", "/x/*");
    assertThat(refusal("database delete shop")).contains("--yes");
    assertThat(refusal("container delete carts --database shop")).contains("--yes");
    succeed("container delete carts --database shop --yes");
    succeed("database delete shop");
    refusal("container create c --database shop --partition-key nopath");
    assertThat(succeed("database list --json")).doesNotContain("shop");
  }

  @Test
  void managesItems() throws IOException {
    String in = " --database app --container few";
    succeed("container create few --database app --partition-key /k");
    succeed("item create" + in, "{\"id\": \"a\", \"k\": 7, \"price\": 1.10}");
    succeed("item create" + in, "{\"k\": \"other\"}");

    assertThat(succeed("item show a" + in)).contains("\"price\" : 1.10");
    assertThat(refusal("item create" + in, "{\"id\":\"a\",\"k\":7}")).contains("409");
    succeed(
        "item create" + in, Files.writeString(folder.resolve("a"), "{\"id\":\"a\",\"k\":\"7\"}"));
    assertThat(refusal("item delete a" + in))
        .contains("--partition '[7]'", "--partition '[\"7\"]'");
    assertThat(run("item list --limit 2" + in))
        .satisfies(
            list -> assertThat(list.out() + list.err()).contains("2 rows", "There are more"));

    succeed("item delete a --partition 7" + in);
    assertThat(JSON.readTree(succeed("item list --json --partition [7]" + in))).hasSize(1);
    succeed("item delete a" + in);
    assertThat(refusal("item show a" + in)).contains("There is no item a in app/few");
  }
}
