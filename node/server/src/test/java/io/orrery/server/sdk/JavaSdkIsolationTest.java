package io.orrery.server.sdk;

import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.server.sdk.WriteLoad.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The official Java SDK against a Strong account that loses its write region. */
@Tag("extended")
class JavaSdkIsolationTest {
  private final Deque<Integer> statusesInWest = new ConcurrentLinkedDeque<>();
  private volatile boolean reading = true;

  @Test
  void losesNoWriteAndAllowsNoStaleRead(@TempDir Path folder) throws Exception {
    try (TestAccount account = TestAccount.threeRegions(folder, STRONG, Duration.ZERO);
        JavaSdk sdk = new JavaSdk(account)) {
      CosmosContainer container = JavaSdk.create(sdk.client(builder -> builder), "isolation", 1);
      CosmosClient pinned =
          sdk.client(
              builder ->
                  builder.endpoint(account.endpoint("west")).endpointDiscoveryEnabled(false));
      CosmosContainer onlyReads =
          JavaSdk.container(
              sdk.client(builder -> builder.preferredRegions(List.of("west"))), "isolation");
      WriteLoad load = new WriteLoad(container);
      try (load) {
        load.progress(50);
        assertThat(JavaSdk.readStatus(onlyReads, load.latestId())).isEqualTo(200);
        CompletableFuture<Void> reader =
            WriteLoad.inThread(() -> readLatest(JavaSdk.container(pinned, "isolation"), load));
        try {
          await().atMost(PATIENCE).until(() -> statusesInWest.contains(200));
          isolateAndResume(account, load);
        } finally {
          reading = false;
          reader.join();
        }
      }
      assertThat(statusesInWest).isSubsetOf(200, 403, 408, 503).last().isNotEqualTo(200);
      assertThat(load.errors()).map(CosmosException::getStatusCode).isSubsetOf(408, 503);
      assertThat(account.writeRegion()).isEqualTo("east");
      load.assertNoneLost();
      assertThat(JavaSdk.readStatus(onlyReads, load.latestId()))
          .as("a client that has had no refused write to tell it of the failover")
          .isEqualTo(200);
    }
  }

  @Test
  void followsAFailoverThatTheOldRegionCannotTellItOf(@TempDir Path folder) throws Exception {
    try (TestAccount account = TestAccount.threeRegions(folder, STRONG, Duration.ZERO);
        JavaSdk sdk = new JavaSdk(account)) {
      CosmosContainer hasRead = JavaSdk.create(sdk.client(builder -> builder), "outage", 1);
      CosmosContainer onlyWrites = JavaSdk.container(sdk.client(builder -> builder), "outage");
      onlyWrites.createItem(Note.of("before", 0));

      account.outage("west");
      await().atMost(PATIENCE).until(() -> account.writeRegion().equals("east"));
      assertThat(JavaSdk.readStatus(hasRead, "before")).isEqualTo(200);

      for (CosmosContainer container : List.of(hasRead, onlyWrites)) {
        // A write on a connection from before the outage fails, since it may have been applied.
        await()
            .atMost(PATIENCE)
            .ignoreExceptionsInstanceOf(CosmosException.class)
            .until(() -> container.upsertItem(Note.of("after", 1)).getStatusCode() < 300);
        assertThat(
                container
                    .upsertItem(Note.of("after", 2))
                    .getDiagnostics()
                    .getContactedRegionNames())
            .as("regions tried once the client knows of the failover")
            .containsExactly("east");
      }
    }
  }

  private void isolateAndResume(TestAccount account, WriteLoad load) {
    account.isolate("west");
    Stopwatch pause = Stopwatch.createStarted();
    load.progress(1);
    System.out.println("The Java SDK's writes resumed after " + pause);
    load.progress(50);
    // The second of these reads began after a write that west cannot have.
    int reads = statusesInWest.size() + 2;
    await().atMost(PATIENCE).until(() -> statusesInWest.size() >= reads);
  }

  /** Each read asks for the latest item acknowledged before it began, so a 404 is stale. */
  private void readLatest(CosmosContainer west, WriteLoad load) {
    while (reading) {
      statusesInWest.add(JavaSdk.readStatus(west, load.latestId()));
    }
  }
}
