package io.orrery.server.sdk;

import io.orrery.proto.api.ConsistencyLevel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the console's scripts, and uses it in a browser. Needs Node.js, npm and Chromium. */
@Tag("extended")
class ConsoleBrowserTest {
  private static ScriptFolder console;

  @BeforeAll
  static void installTheTools(@TempDir Path logs) throws Exception {
    console = new ScriptFolder(Path.of("../api-console"), logs);
    console.installWithNpm();
  }

  @Test
  void theScriptsAreLintedAndWellTyped() throws Exception {
    console.run(Map.of(), "npm", "run", "check");
  }

  @Test
  void jsonIsKeptAsWritten() throws Exception {
    console.testWithNode("src/test/js/json-text.test.js", Map.of());
  }

  @Test
  void everyViewWorks(@TempDir Path folder) throws Exception {
    try (TestAccount account =
        TestAccount.threeRegions(folder, ConsistencyLevel.SESSION, Duration.ZERO)) {
      console.testWithNode(
          "src/test/js/console.test.js",
          Map.of(
              "ORRERY_ENDPOINT", account.endpoint(),
              "ORRERY_KEY", account.key(),
              "ORRERY_CONSOLE_LINK", account.consoleLink()));
    }
  }
}
