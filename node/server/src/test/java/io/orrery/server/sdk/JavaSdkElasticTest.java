package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.ThrottlingRetryOptions;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.FeedResponse;
import com.azure.cosmos.models.ThroughputProperties;
import com.azure.cosmos.models.ThroughputResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Throughput and splits, through the official Java SDK. */
class JavaSdkElasticTest {
  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.throttled(folder);
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder);
    client.createDatabase(JavaSdk.DATABASE);
  }

  @AfterAll
  static void stop() {
    sdk.close();
    account.close();
  }

  @Test
  void aContainerGets400RequestUnitsAndIsHeldToThem() {
    client.getDatabase(JavaSdk.DATABASE).createContainer("small", "/id");
    CosmosContainer notes =
        JavaSdk.container(
            sdk.client(
                builder ->
                    builder.throttlingRetryOptions(
                        new ThrottlingRetryOptions().setMaxRetryAttemptsOnThrottledRequests(0))),
            "small");

    assertThat(notes.readThroughput().getProperties().getManualThroughput()).isEqualTo(400);
    assertThat(notes.createItem(new Note("large", "x".repeat(2_000_000), 0)).getRequestCharge())
        .isGreaterThan(900);
    assertThatThrownBy(() -> notes.createItem(Note.of("refused", 0)))
        .isInstanceOfSatisfying(
            CosmosException.class,
            refusal -> {
              assertThat(refusal.getSubStatusCode()).isEqualTo(3200);
              assertThat(refusal.getRetryAfterDuration()).isPositive();
            });
    assertThat(JavaSdk.readStatus(JavaSdk.container(client, "small"), "refused")).isEqualTo(404);
    assertThat(
            notes
                .replaceThroughput(ThroughputProperties.createManualThroughput(900))
                .getProperties()
                .getManualThroughput())
        .isEqualTo(900);
    JavaSdk.assertStatus(
        400, () -> notes.replaceThroughput(ThroughputProperties.createManualThroughput(300)));
  }

  @Test
  void containersShareTheirDatabasesAutoscaleThroughput() {
    client.createDatabase("shared", ThroughputProperties.createAutoscaledThroughput(4000));
    CosmosDatabase database = client.getDatabase("shared");
    database.createContainer("one", "/id");
    database.createContainer("two", "/id");

    ThroughputResponse lowered =
        database.replaceThroughput(ThroughputProperties.createAutoscaledThroughput(1000));
    assertThat(lowered.getProperties().getAutoscaleMaxThroughput()).isEqualTo(1000);
    assertThat(database.readThroughput().getMinThroughput()).isEqualTo(1000);
    JavaSdk.assertStatus(400, () -> database.getContainer("one").readThroughput());
    database.getContainer("one").createItem(new Note("large", "x".repeat(2_000_000), 0));
    database.getContainer("one").upsertItem(new Note("large", "y".repeat(2_000_000), 0));
    assertThat(database.getContainer("two").createItem(Note.of("a", 0)).getDiagnostics().toString())
        .contains("3200");
  }

  @Test
  void writesQueriesAndAFeedCarryOnAcrossSplits() {
    CosmosContainer notes = JavaSdk.create(client, "split", 1);
    IntStream.range(0, 60).forEach(n -> notes.createItem(new Note("early" + n, "early", n)));
    List<String> queries =
        List.of(
            "SELECT VALUE c.n FROM c WHERE c.k = 'early' ORDER BY c.n",
            "SELECT VALUE c.n FROM c WHERE c.k = 'early'");
    List<FeedResponse<Integer>> begun =
        queries.stream()
            .map(
                query ->
                    notes
                        .queryItems(query, new CosmosQueryRequestOptions(), Integer.class)
                        .iterableByPage(7)
                        .iterator()
                        .next())
            .toList();
    FeedResponse<Note> firstChanges =
        notes
            .queryChangeFeed(
                CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(
                        FeedRange.forFullRange())
                    .setMaxItemCount(9),
                Note.class)
            .iterableByPage()
            .iterator()
            .next();

    WriteLoad load = new WriteLoad(notes);
    try (load) {
      for (String range : List.of("0", "1")) {
        account.split(JavaSdk.DATABASE, "split", range);
        load.progress(20);
      }
    }

    assertThat(load.errors()).isEmpty();
    load.assertNoneLost();
    List<List<Integer>> rows = new ArrayList<>();
    for (int i = 0; i < queries.size(); i++) {
      List<Integer> found = new ArrayList<>(begun.get(i).getResults());
      notes
          .queryItems(queries.get(i), new CosmosQueryRequestOptions(), Integer.class)
          .iterableByPage(begun.get(i).getContinuationToken(), 7)
          .forEach(page -> found.addAll(page.getResults()));
      rows.add(found);
    }
    assertThat(rows.get(0))
        .containsExactlyElementsOf(IntStream.range(0, 60).boxed().toList())
        .containsExactlyInAnyOrderElementsOf(rows.get(1));
    Stream<Note> later =
        notes
            .queryChangeFeed(
                CosmosChangeFeedRequestOptions.createForProcessingFromContinuation(
                    firstChanges.getContinuationToken()),
                Note.class)
            .stream();
    assertThat(Stream.concat(firstChanges.getResults().stream(), later).map(Note::id))
        .containsExactlyInAnyOrderElementsOf(
            notes.queryItems(
                "SELECT VALUE c.id FROM c", new CosmosQueryRequestOptions(), String.class));
    assertThat(notes.getFeedRanges()).hasSize(3);
  }
}
