package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the script in src/test/python. Needs Debian's python3-azure-cosmos. */
@Tag("extended")
class PythonSdkTest {
  @Test
  void itemsQueriesAndTheReadFeed(@TempDir Path folder) throws Exception {
    String script = Path.of("src/test/python/sdk_test.py").toAbsolutePath().toString();
    try (TestAccount account = TestAccount.oneNode(folder)) {
      Map<String, String> environment =
          Map.of(
              "ORRERY_ENDPOINT", account.endpoint(),
              "ORRERY_KEY", account.key(),
              "ORRERY_CA", account.caCertificate().toString());

      assertThat(
              new ScriptFolder(Path.of("src/test/python"), folder)
                  .run(environment, "/usr/bin/python3", script))
          .contains("Ran 3 tests");
    }
  }
}
