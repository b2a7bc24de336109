package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.JavaSdk.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The official Java SDK against an account in which every region takes writes. */
@Tag("extended")
class JavaSdkMultiWriteTest {
  @Test
  void writesStayInThePreferredRegionUntilItHasAnOutage(@TempDir Path folder) throws Exception {
    try (TestAccount account = TestAccount.multiWrite(folder, Duration.ofMillis(100));
        JavaSdk sdk = new JavaSdk(account)) {
      CosmosContainer container =
          create(
              sdk.client(builder -> builder.preferredRegions(List.of("europe", "east"))),
              "notes",
              1);
      container.createItem(Note.of("before", 0));
      await()
          .until(
              () ->
                  read(container, "before")
                      .getDiagnostics()
                      .getContactedRegionNames()
                      .equals(Set.of("europe")));

      // No write can wait for another region now.
      account.isolate("europe");
      for (int n = 1; n <= 5; n++) {
        assertThat(container.upsertItem(Note.of("a", n)).getDiagnostics().getContactedRegionNames())
            .containsExactly("europe");
        assertThat(read(container, "a").getItem().n()).isEqualTo(n);
      }

      account.outage("europe");
      await()
          .atMost(Duration.ofSeconds(90))
          .ignoreExceptionsInstanceOf(CosmosException.class)
          .until(
              () ->
                  container
                      .upsertItem(Note.of("b", 1))
                      .getDiagnostics()
                      .getContactedRegionNames()
                      .contains("east"));
      assertThat(container.upsertItem(Note.of("b", 2)).getDiagnostics().getContactedRegionNames())
          .contains("east");

      account.heal();
      CosmosContainer atHub =
          JavaSdk.container(
              sdk.client(builder -> builder.preferredRegions(List.of("west"))), "notes");
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptionsInstanceOf(CosmosException.class)
          .until(() -> read(atHub, "a").getItem().n() == 5 && read(atHub, "b").getItem().n() == 2);
    }
  }
}
