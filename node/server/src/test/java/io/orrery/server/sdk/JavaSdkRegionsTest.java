package io.orrery.server.sdk;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.JavaSdk.read;
import static io.orrery.server.sdk.JavaSdk.readStatus;
import static io.orrery.server.sdk.WriteLoad.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.ConsistencyLevel;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.models.CosmosConflictProperties;
import com.azure.cosmos.models.CosmosConflictRequestOptions;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.PartitionKey;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The official Java SDK against a Session account, whose write region moves from test to test. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JavaSdkRegionsTest {
  private static TestAccount account;
  private static JavaSdk sdk;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.threeRegions(folder, SESSION, Duration.ofMillis(200));
    sdk = new JavaSdk(account);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  @Test
  @Order(1)
  void aSessionReadsItsOwnWritesInARegionThatLags() {
    CosmosClient client = sdk.client(builder -> builder.preferredRegions(List.of("europe")));
    CosmosContainer container = create(client, "session", 2);
    CosmosItemRequestOptions eventual =
        new CosmosItemRequestOptions().setConsistencyLevel(ConsistencyLevel.EVENTUAL);
    container.createItem(Note.of("a", 0));
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> container.readItem("a", new PartitionKey("a"), eventual, Note.class) != null);

    int staleReads = 0;
    for (int n = 1; n <= 8; n++) {
      container.upsertItem(Note.of("a", n));
      Note seen = container.readItem("a", new PartitionKey("a"), eventual, Note.class).getItem();
      staleReads += seen.n() < n ? 1 : 0;
      var own = read(container, "a");
      assertThat(own.getItem().n()).isEqualTo(n);
      assertThat(own.getDiagnostics().getContactedRegionNames()).containsExactly("europe");
    }
    assertThat(staleReads).as("reads without the session that were stale").isPositive();
  }

  @Test
  @Order(2)
  void aPlannedFailoverUnderLoadCausesNoErrorAndLosesNoWrite() {
    CosmosContainer container = create(sdk.client(builder -> builder), "planned", 2);
    WriteLoad load = new WriteLoad(container);
    try (load) {
      load.progress(50);
      account.failover("east", false);
      load.progress(50);
    }
    assertThat(load.errors()).isEmpty();
    assertThat(container.createItem(Note.of("last", 0)).getDiagnostics().getContactedRegionNames())
        .containsExactly("east");
    load.assertNoneLost();
  }

  @Test
  @Order(3)
  void writesLostToAForcedFailoverAreInTheConflictsFeed() {
    CosmosContainer container = create(sdk.client(builder -> builder), "forced", 2);
    String from = account.writeRegion();
    container.createItem(Note.of("replaced", 1));
    container.createItem(Note.of("deleted", 1));
    CosmosContainer inEurope =
        JavaSdk.container(
            sdk.client(builder -> builder.preferredRegions(List.of("europe"))), "forced");
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                readStatus(inEurope, "replaced") == 200 && readStatus(inEurope, "deleted") == 200);

    account.isolate(from);
    container.createItem(Note.of("created", 2));
    container.upsertItem(Note.of("replaced", 2));
    container.deleteItem("deleted", new PartitionKey("deleted"), new CosmosItemRequestOptions());
    account.failover("europe", true);
    account.heal();

    CosmosAsyncContainer feed = sdk.asyncContainer("forced");
    List<CosmosConflictProperties> lost =
        await().atMost(PATIENCE).until(() -> conflicts(feed), all -> all.size() >= 3);
    assertThat(lost)
        .map(
            conflict -> conflict.getOperationKind().name(),
            conflict -> conflict.getItem(Lost.class))
        .containsExactlyInAnyOrder(
            tuple("CREATE", new Lost("created", 2)),
            tuple("REPLACE", new Lost("replaced", 2)),
            tuple("DELETE", new Lost("deleted", 0)));

    // This client's session names the lost writes, and it carries on without them.
    await().atMost(PATIENCE).until(() -> readStatus(container, "created") == 404);
    assertThat(read(container, "replaced").getItem().n()).isEqualTo(1);
    assertThat(readStatus(container, "deleted")).isEqualTo(200);

    CosmosConflictProperties first = lost.get(0);
    var options =
        new CosmosConflictRequestOptions(new PartitionKey(first.getItem(Lost.class).id()));
    assertThat(feed.getConflict(first.getId()).read(options).block().getProperties().getId())
        .isEqualTo(first.getId());
    feed.getConflict(first.getId()).delete(options).block();
    assertThat(conflicts(feed)).hasSize(2);
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Lost(String id, int n) {}

  private static List<CosmosConflictProperties> conflicts(CosmosAsyncContainer container) {
    return container.readAllConflicts(new CosmosQueryRequestOptions()).collectList().block();
  }
}
