package io.orrery.server.sdk;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CompositePath;
import com.azure.cosmos.models.CompositePathSortOrder;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosContainerRequestOptions;
import com.azure.cosmos.models.CosmosDatabaseProperties;
import com.azure.cosmos.models.CosmosItemIdentity;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.FeedResponse;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.SqlParameter;
import com.azure.cosmos.models.SqlQuerySpec;
import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.server.sdk.RestClient.Answer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries over three partitions, through the official Java SDK and through plain REST. */
class JavaSdkQueryTest {
  public record Row(String id, int n, String tag) {}

  private static final String DOCS = "dbs/" + JavaSdk.DATABASE + "/colls/rows/docs";
  private static final String FAN_OUT = "x-ms-documentdb-query-enablecrosspartition";
  private static final List<Row> ROWS =
      IntStream.range(0, 60).mapToObj(n -> new Row("r" + n, n, "t" + n % 4)).toList();

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;
  private static CosmosContainer rows;
  private static RestClient rest;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    rest = new RestClient(account);
    client = sdk.client(builder -> builder);
    rows = JavaSdk.create(client, "rows", 3);
    ROWS.forEach(rows::createItem);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  private static <T> List<T> paged(String sql, Class<T> type) {
    List<T> found = new ArrayList<>();
    rows.queryItems(sql, new CosmosQueryRequestOptions(), type)
        .iterableByPage(7)
        .forEach(page -> found.addAll(page.getResults()));
    return found;
  }

  /** Starts the query again from its token for each page. */
  private static <T> List<T> resumed(String sql, Class<T> type) {
    List<T> found = new ArrayList<>();
    String token = null;
    do {
      FeedResponse<T> page =
          rows.queryItems(sql, new CosmosQueryRequestOptions(), type)
              .iterableByPage(token, 7)
              .iterator()
              .next();
      found.addAll(page.getResults());
      token = page.getContinuationToken();
    } while (token != null);
    return found;
  }

  private static Answer post(String path, String sql, String... headers) throws Exception {
    List<String> all = new ArrayList<>(List.of("content-type", "application/query+json"));
    all.addAll(List.of(headers));
    return rest.call("POST", path, "{\"query\":\"" + sql + "\"}", all.toArray(String[]::new));
  }

  @Test
  void sortsAndResumesAmongTies() {
    assertThat(resumed("SELECT c.id, c.n, c.tag FROM c ORDER BY c.n", Row.class)).isEqualTo(ROWS);
    assertThat(resumed("SELECT c.id, c.n, c.tag FROM c ORDER BY c.tag DESC", Row.class))
        .containsExactlyInAnyOrderElementsOf(ROWS)
        .isSortedAccordingTo(comparing(Row::tag).reversed());
    assertThat(resumed("SELECT VALUE c.n FROM c ORDER BY c.n OFFSET 45 LIMIT 10", Integer.class))
        .isEqualTo(IntStream.range(45, 55).boxed().toList());
    assertThat(paged("SELECT TOP 2 VALUE c.n FROM c ORDER BY c.n DESC", Integer.class))
        .containsExactly(59, 58);
  }

  @Test
  void groupsAndAggregates() {
    assertThat(paged("SELECT c.tag, SUM(c.n) AS n FROM c GROUP BY c.tag", JsonNode.class))
        .map(group -> group.get("tag").asText() + "=" + group.get("n").asInt())
        .containsExactlyInAnyOrder("t0=420", "t1=435", "t2=450", "t3=465");
    assertThat(paged("SELECT DISTINCT VALUE c.n % 20 FROM c", Integer.class))
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 20).boxed().toList());
    assertThat(paged("SELECT VALUE COUNT(1) FROM c", Integer.class)).containsExactly(60);
    assertThat(paged("SELECT VALUE AVG(c.n) FROM c", Double.class)).containsExactly(29.5);
    assertThat(paged("SELECT VALUE MIN(c.n) FROM c WHERE c.tag = 't3'", Integer.class))
        .containsExactly(3);
  }

  @Test
  void takesParametersAndKeysAndReportsMetrics() {
    SqlQuerySpec query =
        new SqlQuerySpec("SELECT VALUE c.id FROM c WHERE c.n = @n", new SqlParameter("@n", 7));
    CosmosQueryRequestOptions options =
        new CosmosQueryRequestOptions()
            .setPartitionKey(new PartitionKey("r7"))
            .setIndexMetricsEnabled(true);

    FeedResponse<String> page =
        rows.queryItems(query, options, String.class).iterableByPage().iterator().next();

    assertThat(page.getResults()).containsExactly("r7");
    assertThat(page.getCosmosDiagnostics().toString()).contains("\"retrievedDocumentCount\":1,");
    assertThat(
            rows.queryItems(query, options.setPartitionKey(new PartitionKey("r8")), String.class))
        .isEmpty();
  }

  @Test
  void servesTheMethodsThatTheSdkBuildsOnQueries() {
    List<CosmosItemIdentity> wanted =
        ROWS.stream().map(row -> new CosmosItemIdentity(new PartitionKey(row.id), row.id)).toList();

    assertThat(rows.readMany(wanted, JsonNode.class).getResults()).hasSize(60);
    assertThat(rows.readAllItems(new PartitionKey("r1"), JsonNode.class)).hasSize(1);
    assertThat(client.queryDatabases("SELECT * FROM d WHERE d.id = 'java'", null))
        .map(CosmosDatabaseProperties::getId)
        .containsExactly("java");
    assertThat(client.getDatabase("java").queryContainers("SELECT * FROM c WHERE c.id = 'none'"))
        .isEmpty();
  }

  @Test
  void sortsByTwoPathsOnceTheirIndexIsBuilt() {
    String sql = "SELECT c.id, c.n, c.tag FROM c ORDER BY c.tag, c.n DESC";
    assertThatThrownBy(() -> paged(sql, Row.class)).hasStackTraceContaining("composite");

    CosmosContainerProperties definition = rows.read().getProperties();
    CompositePath falling =
        new CompositePath().setPath("/n").setOrder(CompositePathSortOrder.DESCENDING);
    definition
        .getIndexingPolicy()
        .setCompositeIndexes(List.of(List.of(new CompositePath().setPath("/tag"), falling)));
    rows.replace(definition);

    await()
        .untilAsserted(
            () ->
                assertThat(
                        rows.read(new CosmosContainerRequestOptions().setQuotaInfoEnabled(true))
                            .getResponseHeaders())
                    .containsEntry(
                        "x-ms-documentdb-collection-index-transformation-progress", "100"));
    assertThat(resumed(sql, Row.class))
        .containsExactlyInAnyOrderElementsOf(ROWS)
        .isSortedAccordingTo(comparing(Row::tag).thenComparing(row -> -row.n()));
  }

  @Test
  void fansOutOnlyWhenAllowedAndNeverGivesUnmergedRows() throws Exception {
    Answer refused = post(DOCS, "SELECT * FROM c");
    Answer pruned = post(DOCS, "SELECT VALUE COUNT(1) FROM c WHERE c.id = 'r1'");
    Answer whole = post(DOCS, "SELECT * FROM c", FAN_OUT, "true");
    Answer planned = post(DOCS, "SELECT VALUE COUNT(1) FROM c", FAN_OUT, "true");

    assertThat(refused.status()).isEqualTo(400);
    assertThat(refused.json().get("message").asText()).contains(FAN_OUT);
    assertThat(pruned.json().get("Documents")).hasToString("[1]");
    assertThat(whole.json().get("Documents")).hasSize(60);
    assertThat(whole.header("x-ms-session-token").split(",")).hasSize(3);
    assertThat(planned.header("x-ms-substatus")).isEqualTo("1004");
    assertThat(planned.json().get("additionalErrorInfo").asText()).contains("\"Count\"");
  }

  @Test
  void refusesBadQueriesAndTokens() throws Exception {
    Answer syntax = post(DOCS, "SELECT * FORM c");
    Answer token = post(DOCS, "SELECT * FROM c WHERE c.id = 'r1'", "x-ms-continuation", "junk");
    Answer textless = rest.call("POST", DOCS, "{}", "x-ms-documentdb-isquery", "true");

    assertThat(List.of(syntax, token, textless)).map(Answer::status).containsOnly(400);
    assertThat(syntax.json().get("message").asText()).contains("line 1");
    assertThat(token.json().get("message").asText()).contains("continuation");
    assertThat(
            post(DOCS.replace("docs", "conflicts"), "SELECT VALUE COUNT(1) FROM c").http().body())
        .contains("\"Conflicts\":[0]");
  }
}
