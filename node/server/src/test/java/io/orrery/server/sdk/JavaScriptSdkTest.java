package io.orrery.server.sdk;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the scripts in src/test/js, each against a cluster of its own. Needs Node.js and npm. */
@Tag("extended")
class JavaScriptSdkTest {
  private static final Path SCRIPTS = Path.of("src/test/js");

  @TempDir Path folder;

  @BeforeAll
  static void installTheSdk(@TempDir Path logs) throws Exception {
    new ScriptFolder(SCRIPTS, logs).installWithNpm();
  }

  @ParameterizedTest
  @ValueSource(strings = {"items", "queries", "transactions", "changes", "scripts", "users"})
  void oneNode(String subject) throws Exception {
    try (TestAccount account = TestAccount.oneNode(folder)) {
      runScript(subject + ".test.js", account);
    }
  }

  @Test
  void elastic() throws Exception {
    try (TestAccount account = TestAccount.throttled(folder)) {
      runScript("elastic.test.js", account);
    }
  }

  @Test
  void regions() throws Exception {
    try (TestAccount account = TestAccount.threeRegions(folder, SESSION, Duration.ofMillis(200))) {
      runScript("regions.test.js", account);
    }
  }

  @Test
  void isolation() throws Exception {
    try (TestAccount account = TestAccount.threeRegions(folder, STRONG, Duration.ZERO)) {
      runScript("isolation.test.js", account);
    }
  }

  @Test
  void multiWrite() throws Exception {
    try (TestAccount account = TestAccount.multiWrite(folder, Duration.ofMillis(100))) {
      runScript("multiwrite.test.js", account);
    }
  }

  private void runScript(String script, TestAccount account) throws Exception {
    // The script asks here for a failover or a fault at the moment it wants one.
    HttpServer operator = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    operator.createContext(
        "/failover/east", call -> operate(call, () -> account.failover("east", false)));
    operator.createContext("/isolate/west", call -> operate(call, () -> account.isolate("west")));
    operator.createContext(
        "/isolate/europe", call -> operate(call, () -> account.isolate("europe")));
    operator.createContext("/outage/europe", call -> operate(call, () -> account.outage("europe")));
    operator.createContext("/heal", call -> operate(call, account::heal));
    operator.createContext(
        "/split",
        call -> operate(call, () -> account.split("js", "split", call.getRequestURI().getQuery())));
    operator.start();
    try {
      Map<String, String> environment =
          Map.of(
              "ORRERY_ENDPOINT", account.endpoint(),
              "ORRERY_KEY", account.key(),
              "ORRERY_CA", account.caCertificate().toString(),
              "ORRERY_OPERATOR", "http://127.0.0.1:" + operator.getAddress().getPort());
      new ScriptFolder(SCRIPTS, folder).testWithNode(script, environment);
    } finally {
      operator.stop(0);
    }
  }

  private static void operate(HttpExchange call, Runnable action) throws IOException {
    try (call) {
      try {
        action.run();
        call.sendResponseHeaders(200, -1);
      } catch (RuntimeException | AssertionError e) {
        call.sendResponseHeaders(500, 0);
        call.getResponseBody().write(e.toString().getBytes(UTF_8));
      }
    }
  }
}
