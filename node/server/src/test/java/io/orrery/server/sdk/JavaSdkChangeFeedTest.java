package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.WriteLoad.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.ChangeFeedPolicy;
import com.azure.cosmos.models.CosmosBatch;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PartitionKeyBuilder;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.model.PartitionKeys;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The change feed's pull model, through the official Java SDK. */
class JavaSdkChangeFeedTest {
  private static final FeedRange EVERYTHING = FeedRange.forFullRange();

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;

  /** Two partitions, keyed by /k. Each test has keys of its own. */
  private static CosmosContainer notes;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder.contentResponseOnWriteEnabled(true));
    CosmosContainerProperties definition = new CosmosContainerProperties("notes", "/k");
    definition.setChangeFeedPolicy(
        ChangeFeedPolicy.createAllVersionsAndDeletesPolicy(Duration.ofMinutes(10)));
    notes = create(client, definition, 2);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  private static FeedRange key(String key) {
    return FeedRange.forLogicalPartition(new PartitionKey(key));
  }

  private static void createReplaceAndDelete(String key) {
    notes.createItem(new Note("a", key, 1));
    notes.createItem(new Note("b", key, 1));
    notes.createItem(new Note("c", key, 1));
    notes.upsertItem(new Note("a", key, 2));
    notes.deleteItem("b", new PartitionKey(key), new CosmosItemRequestOptions());
  }

  @Test
  void latestVersionsComeInOrderOfChangeFromTheBeginningOrAToken() {
    createReplaceAndDelete("latest");
    notes.createItem(new Note("other", "not latest", 1));
    FeedReader feed = FeedReader.fromBeginning(notes, key("latest"));

    assertThat(feed.read()).containsExactly("c=1", "a=2");
    assertThat(feed.read()).isEmpty();
    notes.upsertItem(new Note("c", "latest", 3));
    assertThat(feed.read()).containsExactly("c=3");
  }

  @Test
  void latestVersionsStartFromATime() {
    notes.createItem(new Note("old", "time", 1));
    long written = Instant.now().getEpochSecond();
    // Times have whole seconds, so leave one clear on each side.
    Instant since = Instant.ofEpochSecond(written + 1);
    await().atMost(PATIENCE).until(() -> Instant.now().isAfter(since.plusSeconds(1)));
    notes.createItem(new Note("new", "time", 1));
    FeedReader feed =
        new FeedReader(
            notes,
            CosmosChangeFeedRequestOptions.createForProcessingFromPointInTime(since, key("time")));

    assertThat(feed.read()).containsExactly("new=1");
    notes.upsertItem(new Note("old", "time", 2));
    assertThat(feed.read()).containsExactly("old=2");
  }

  @Test
  void allVersionsCarryTheirMetadataAndWhatWasDeleted() {
    FeedReader feed = FeedReader.allVersionsFromNow(notes, key("all"));
    createReplaceAndDelete("all");

    List<JsonNode> changes = feed.pages(2).stream().flatMap(List::stream).toList();

    assertThat(changes)
        .map(FeedReader::describe)
        .containsExactly("create a=1", "create b=1", "create c=1", "replace a=2", "delete b");
    assertThat(changes).map(change -> change.at("/metadata/lsn").asLong()).isSorted();
    assertThat(changes.get(3).at("/metadata/previousImageLSN"))
        .isEqualTo(changes.get(0).at("/metadata/lsn"));
    assertThat(changes.get(4).at("/metadata/partitionKey/k").asText()).isEqualTo("all");
    assertThat(changes.get(4).at("/previous/n").asInt()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void feedRangesShareOutTheContainersChanges(boolean allVersions) {
    Function<FeedRange, FeedReader> follow =
        scope ->
            allVersions
                ? FeedReader.allVersionsFromNow(notes, scope)
                : FeedReader.latestFromNow(notes, scope);
    FeedReader whole = follow.apply(EVERYTHING);
    List<FeedReader> ranges = notes.getFeedRanges().stream().map(follow).toList();
    List<String> expected = new ArrayList<>();
    for (int n = 0; n < 20; n++) {
      notes.createItem(new Note("r" + allVersions, "range" + n, n));
      expected.add((allVersions ? "create r" : "r") + allVersions + "=" + n);
    }

    List<List<String>> shares = ranges.stream().map(FeedReader::read).toList();

    assertThat(shares).hasSize(2).noneMatch(List::isEmpty);
    assertThat(shares.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(whole.read()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aPrefixOfAHierarchicalKeyIsAScope() {
    CosmosContainer tree =
        create(
            client,
            new CosmosContainerProperties(
                "tree",
                new PartitionKeyDefinition()
                    .setKind(PartitionKind.MULTI_HASH)
                    .setVersion(PartitionKeyDefinitionVersion.V2)
                    .setPaths(List.of("/k", "/id"))),
            1);
    // In direct mode the SDK itself refuses a prefix as a key, so it is given as a range of hashes.
    FeedRange prefix =
        JavaSdk.gatewayMode
            ? FeedRange.forLogicalPartition(new PartitionKeyBuilder().add("x").build())
            : hashesOf("x");
    FeedReader allVersions = FeedReader.allVersionsFromNow(tree, prefix);
    tree.createItem(new Note("a", "x", 1));
    tree.createItem(new Note("b", "y", 1));
    tree.createItem(new Note("c", "x", 1));

    assertThat(FeedReader.fromBeginning(tree, prefix).read()).containsExactly("a=1", "c=1");
    assertThat(allVersions.read()).containsExactly("create a=1", "create c=1");
  }

  private static FeedRange hashesOf(String prefix) {
    String start =
        EffectiveKeys.toHex(
            EffectiveKeys.of(KeyScheme.MULTI_HASH, PartitionKeys.fromJson("[\"" + prefix + "\"]")));
    String range = "{\"Range\":{\"min\":\"%s\",\"max\":\"%sFF\"}}".formatted(start, start);
    return FeedRange.fromString(Base64.getUrlEncoder().encodeToString(range.getBytes(UTF_8)));
  }

  @Test
  void aPageNeverCutsACommit() {
    FeedReader allVersions = FeedReader.allVersionsFromNow(notes, key("commit"));
    for (int commit = 0; commit < 2; commit++) {
      CosmosBatch batch = CosmosBatch.createCosmosBatch(new PartitionKey("commit"));
      for (int n = 0; n < 5; n++) {
        batch.createItemOperation(new Note(commit + "-" + n, "commit", n));
      }
      notes.executeCosmosBatch(batch);
    }

    assertThat(allVersions.pages(2)).map(List::size).containsExactly(5, 5);
    assertThat(FeedReader.fromBeginning(notes, key("commit")).pages(2))
        .map(List::size)
        .containsExactly(5, 5);
  }
}
