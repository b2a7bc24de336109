package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Item;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.Page;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries through the client and the command line, on one node. */
class QueryTest {
  record Row(String id, int n, String tag) {
    Row(int n) {
      this("r" + n, n, "t" + n % 4);
    }
  }

  @TempDir static Path data;
  private static LocalCluster cluster;
  private static OrreryClient client;
  private static Container rows;

  @BeforeAll
  static void start() throws Exception {
    cluster =
        LocalCluster.start(
            LocalOptions.in(data).unthrottled().regions("west").nodes(1).freePorts());
    client = OrreryClient.builder(ClusterFile.read(data)).build();
    client.createDatabase("d").execute();
    rows = filled(ContainerSpec.of("rows", "/id").withCapacity(Capacity.manual(18_000)), 60);
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    cluster.close();
  }

  private static Container filled(ContainerSpec spec, int count) {
    Container container = client.database("d").createContainer(spec).execute();
    IntStream.range(0, count)
        .mapToObj(n -> container.create(new Row(n)).executeAsync())
        .toList()
        .forEach(CompletableFuture::join);
    return container;
  }

  private static List<Integer> paged(String sql) {
    List<Integer> found = new ArrayList<>();
    String from = "";
    do {
      Page<Item> page = rows.query(sql).pageSize(7).page(from).execute();
      assertThat(page.items()).hasSizeLessThanOrEqualTo(7);
      page.items().forEach(row -> found.add(row.as(Integer.class)));
      from = page.continuation();
    } while (!from.isEmpty());
    return found;
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  private static CommandRun command(String... words) {
    List<String> all = new ArrayList<>(List.of("query", "--database", "d", "--container", "rows"));
    all.addAll(List.of("--data", data.toString()));
    all.addAll(List.of(words));
    return CommandRun.of(all.toArray(String[]::new));
  }

  @Test
  void pagesAreMergedAcrossPartitions() {
    assertThat(paged("SELECT VALUE c.n FROM c ORDER BY c.n")).isEqualTo(range(0, 60));
    assertThat(paged("SELECT VALUE c.n FROM c ORDER BY c.n OFFSET 40 LIMIT 15"))
        .isEqualTo(range(40, 55));
    assertThat(paged("SELECT DISTINCT VALUE c.n % 20 FROM c"))
        .containsExactlyInAnyOrderElementsOf(range(0, 20));
    assertThat(paged("SELECT VALUE MIN(c.n) FROM c GROUP BY c.n % 20"))
        .containsExactlyInAnyOrderElementsOf(range(0, 20));
    assertThat(paged("SELECT VALUE SUM(c.n) FROM c WHERE c.tag = 't1'")).containsExactly(435);
    assertThat(paged("SELECT VALUE COUNT(1) FROM c WHERE c.id = 'a' AND c.id = 'b'"))
        .containsExactly(0);
    assertThat(rows.query("SELECT VALUE c.n FROM c").key(Key.of("r9")).stream())
        .map(Item::toString)
        .containsExactly("9");
  }

  @Test
  void aNewPolicyIsBuiltWhileAnswersStayRight() {
    ContainerSpec spec = ContainerSpec.of("rebuilt", "/id");
    Container container = filled(spec.withIndexingPolicy("{\"indexingMode\":\"none\"}"), 1600);
    assertThat(loadedToFindTen(container)).isEqualTo(1600);

    container.redefine(spec.withIndexingPolicy("{}")).execute();

    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(() -> loadedToFindTen(container) == 10);
    assertThat(container.indexProgress().execute()).isEqualTo(100);
  }

  private static long loadedToFindTen(Container container) {
    List<Item> found = new ArrayList<>();
    long loaded = 0;
    String from = "";
    do {
      Page<Item> page =
          container.query("SELECT * FROM c WHERE c.n >= @n").with("@n", 1590).page(from).execute();
      found.addAll(page.items());
      loaded += page.report().getRetrievedDocuments();
      from = page.continuation();
    } while (!from.isEmpty());
    assertThat(found).hasSize(10);
    return loaded;
  }

  @Test
  void theCommandPrintsATableOrJson() {
    String sql = "SELECT * FROM c WHERE c.tag = @tag ORDER BY c.n OFFSET 2 LIMIT 2";

    assertThat(command(sql, "--param", "tag=\"t1\"").out().lines())
        .containsExactly(
            "id   n   tag", "---  --  ---", "r9   9   t1", "r13  13  t1", "", "2 rows");
    assertThat(command("SELECT VALUE 'a\\u001b[2Jb'").out()).contains("a [2Jb", "1 row");
    assertThat(command("SELECT TOP 2 c.n FROM c ORDER BY c.n", "--json").out())
        .isEqualToIgnoringWhitespace("[{\"n\":0},{\"n\":1}]");
    assertThat(command("SELECT * FROM c WHERE false", "--json").out())
        .isEqualToIgnoringWhitespace("[]");
    assertThat(command("SELECT * FROM c WHERE c.id = 'r1'", "--explain").out())
        .contains("Partitions: 1 of 3");
  }

  @Test
  void theCommandSaysWhatIsWrongInOneLine() {
    CommandRun syntax = command("SELECT *\nFORM c", "--json");

    assertThat(syntax.exitCode()).isEqualTo(1);
    assertThat(syntax.out()).isEmpty();
    assertThat(syntax.err()).contains("line 2").hasLineCount(1);
    assertThat(command("SELECT @a", "--param", "a=Japan").err()).contains("double quotes");
  }
}
