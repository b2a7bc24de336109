package io.orrery.server.sdk;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.WriteLoad.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.ChangeFeedProcessor;
import com.azure.cosmos.ChangeFeedProcessorBuilder;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.ChangeFeedOperationType;
import com.azure.cosmos.models.ChangeFeedProcessorItem;
import com.azure.cosmos.models.ChangeFeedProcessorOptions;
import com.azure.cosmos.models.ChangeFeedProcessorState;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.FeedRange;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The Java SDK's change feed processor and pull model, in a region that takes no writes. */
@Tag("extended")
class JavaSdkProcessorTest {
  private enum Handler {
    CHANGES,
    LATEST_VERSION,
    ALL_VERSIONS
  }

  private static final List<String> IDS = IntStream.range(0, 12).mapToObj(n -> "k" + n).toList();

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;

  private final Queue<String> seen = new ConcurrentLinkedQueue<>();

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.threeRegions(folder, SESSION, Duration.ofMillis(20));
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder);
    create(client, "leases", 1);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  private static CosmosClientBuilder inEurope(CosmosClientBuilder builder) {
    return builder.preferredRegions(List.of("europe")).contentResponseOnWriteEnabled(true);
  }

  private ChangeFeedProcessor startProcessor(Handler handler) {
    ChangeFeedProcessorOptions options =
        new ChangeFeedProcessorOptions()
            .setLeasePrefix(handler.name())
            .setFeedPollDelay(Duration.ofMillis(100))
            .setLeaseAcquireInterval(Duration.ofSeconds(1))
            .setLeaseRenewInterval(Duration.ofSeconds(2))
            .setLeaseExpirationInterval(Duration.ofSeconds(10))
            .setStartFromBeginning(handler != Handler.ALL_VERSIONS);
    ChangeFeedProcessorBuilder builder =
        new ChangeFeedProcessorBuilder()
            .hostName("host")
            .feedContainer(sdk.asyncContainer(handler.name(), JavaSdkProcessorTest::inEurope))
            .leaseContainer(sdk.asyncContainer("leases", JavaSdkProcessorTest::inEurope))
            .options(options);
    switch (handler) {
      case CHANGES ->
          builder.handleChanges(
              items -> items.forEach(item -> seen.add(FeedReader.describe(item))));
      case LATEST_VERSION ->
          builder.handleLatestVersionChanges(
              items -> items.forEach(item -> seen.add(FeedReader.describe(item.getCurrent()))));
      case ALL_VERSIONS ->
          builder.handleAllVersionsAndDeletesChanges(
              items -> items.forEach(item -> seen.add(describe(item))));
    }
    ChangeFeedProcessor processor = builder.buildChangeFeedProcessor();
    processor.start().block(PATIENCE);
    return processor;
  }

  private static String describe(ChangeFeedProcessorItem change) {
    ChangeFeedOperationType operation = change.getChangeFeedMetaData().getOperationType();
    JsonNode item =
        operation == ChangeFeedOperationType.DELETE ? change.getPrevious() : change.getCurrent();
    return operation.name() + " " + FeedReader.describe(item);
  }

  private static void writeAll(CosmosContainer container, int n) {
    IDS.forEach(id -> container.upsertItem(Note.of(id, n)));
  }

  private static List<String> each(String format) {
    return IDS.stream().map(format::formatted).toList();
  }

  private void awaitSeen(List<String> changes) {
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(seen).containsAll(changes));
  }

  @ParameterizedTest
  @EnumSource(names = {"CHANGES", "LATEST_VERSION"})
  void aProcessorOfLatestVersionsCatchesUpAndResumesFromItsLeases(Handler handler) {
    CosmosContainer container = create(client, handler.name(), 2);
    writeAll(container, 1);
    ChangeFeedProcessor first = startProcessor(handler);
    try {
      awaitSeen(each("%s=1"));
      writeAll(container, 2);
      awaitSeen(each("%s=2"));
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(first.getCurrentState().block())
                      .map(ChangeFeedProcessorState::getEstimatedLag)
                      .containsExactly(0, 0));
    } finally {
      first.stop().block(PATIENCE);
    }

    seen.clear();
    container.upsertItem(Note.of("k0", 3));
    ChangeFeedProcessor second = startProcessor(handler);
    try {
      awaitSeen(List.of("k0=3"));
      assertThat(seen).containsOnly("k0=3");
    } finally {
      second.stop().block(PATIENCE);
    }
  }

  @Test
  void aProcessorOfAllVersionsSeesEachKeysChangesInOrder() {
    CosmosContainer container = create(client, Handler.ALL_VERSIONS.name(), 2);
    ChangeFeedProcessor processor = startProcessor(Handler.ALL_VERSIONS);
    try {
      // It starts from whenever it first reads each partition.
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                writeAll(container, 0);
                return seen.containsAll(each("REPLACE %s=0"));
              });
      writeAll(container, 1);
      writeAll(container, 2);
      IDS.forEach(
          id -> container.deleteItem(id, new PartitionKey(id), new CosmosItemRequestOptions()));
      writeAll(container, 3);
      awaitSeen(each("CREATE %s=3"));
    } finally {
      processor.stop().block(PATIENCE);
    }

    for (String id : IDS) {
      assertThat(seen.stream().filter(change -> change.matches(".* " + id + "=[123]")).distinct())
          .containsExactlyElementsOf(
              Stream.of("REPLACE %s=1", "REPLACE %s=2", "DELETE %s=2", "CREATE %s=3")
                  .map(format -> format.formatted(id))
                  .toList());
    }
  }

  @Test
  void aTokenFromOneRegionIsGoodInAnother() {
    CosmosContainer west = create(client, "pulled", 2);
    CosmosContainer europe =
        JavaSdk.container(sdk.client(JavaSdkProcessorTest::inEurope), "pulled");
    FeedReader latest = FeedReader.latestFromNow(west, FeedRange.forFullRange()).in(europe);
    FeedReader all = FeedReader.allVersionsFromNow(west, FeedRange.forFullRange()).in(europe);
    writeAll(west, 1);
    List<String> expected = new ArrayList<>(each("%s=1"));
    expected.addAll(each("create %s=1"));

    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              seen.addAll(latest.read());
              seen.addAll(all.read());
              return seen.size() >= expected.size();
            });

    assertThat(seen).containsExactlyInAnyOrderElementsOf(expected);
    var fromStart =
        CosmosChangeFeedRequestOptions.createForProcessingFromBeginning(FeedRange.forFullRange());
    assertThat(europe.queryChangeFeed(fromStart, JsonNode.class).iterableByPage())
        .flatMap(page -> page.getResponseHeaders().entrySet())
        .contains(Map.entry(JavaSdk.regionHeader(), "europe"));
  }
}
