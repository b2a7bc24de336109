package io.orrery.deploy.shipped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.StatusView;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs Docker, Compose, ports 8081 to 8084 and the built distribution. */
@Tag("extended")
@Tag("compose")
class ComposeTest {
  /** Not the file's own name, so that a developer's cluster and volumes are never touched. */
  private static final String PROJECT = "orrery-test";

  private static final String KEY = "b25seSBmb3IgdGhpcyB0ZXN0";
  private static final Path JAVA_BIN = Path.of(System.getProperty("java.home"), "bin");
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final String ROLLED =
      System.getProperty("orrery.compose.rolled", "west-1,west-2,west-3,account-gateway");

  /**
   * The statuses that the SDK gives itself when a connection is reset, or closed, with no answer.
   */
  private static final String CONNECTION_FAILED = ".* (503/10001|0/0)";

  @TempDir Path folder;
  private final List<Program> writers = new ArrayList<>();
  private final Stopwatch clock = Stopwatch.createStarted();
  private String file = "compose.yaml";

  @AfterEach
  void takeDown() throws Exception {
    for (Program writer : writers) {
      writer.closeInput();
      writer.exitCode();
    }
    Files.writeString(
        Program.ROOT.resolve("deploy/target/" + file + ".log"), compose("logs", "--no-color"));
    compose("down", "--volumes", "--timeout", "1");
  }

  @Test
  void theOfficialSdkCarriesOnThroughRestartsAndTheLossOfARegion() throws Exception {
    compose("up", "--build", "--wait");
    report("healthy");
    assertThat(compose("logs", "setup")).contains(folder + "/ca.pem").doesNotContain(KEY);
    assertThat(compose("exec", "-T", "west-1", "id", "-u").strip()).isNotEqualTo("0");
    try (OrreryClient client = OrreryClient.builder(ClusterFile.read(folder)).build()) {
      createContainer(client);
      startWriters("https://localhost:8081", "https://account-gateway:8081", "gateway");
      awaitProgress();

      for (String service : Splitter.on(',').split(ROLLED)) {
        compose("restart", "--no-deps", service);
        compose("up", "--wait", "--no-deps", service);
        awaitProgress();
      }
      report("restarted one by one");
      assertNoFailure();

      String leader = status(client).partitions().get(0).regions().get(0).leader();
      compose("kill", leader);
      awaitProgress();
      assertNoFailure();
      assertThat(status(client).writeRegion()).isEqualTo("west");
      report("killed " + leader);

      compose("restart", "--no-deps", "west-gateway");
      compose("up", "--wait", "--no-deps", "west-gateway");
      awaitProgress();
      report("restarted west's gateway");
      assertThat(outcomes(writers.get(1), "failed ")).as(lastErrors(writers.get(1))).isEmpty();
      // While no process listens, Docker's proxy accepts the host's connections and resets them.
      assertThat(outcomes(writers.get(0), "failed "))
          .as(lastErrors(writers.get(0)))
          .allMatch(failure -> failure.matches(CONNECTION_FAILED));

      compose("stop", "west-1", "west-2", "west-3", "west-gateway");
      awaitProgress();
      assertThat(status(client).writeRegion()).isEqualTo("east");
      report("stopped west");
      System.out.print(run(Map.of(), List.of("docker", "stats", "--no-stream")));
    }
    List<String> acknowledged = new ArrayList<>();
    for (Program writer : writers) {
      writer.closeInput();
      writer.succeed();
      acknowledged.addAll(outcomes(writer, "acknowledged "));
    }

    compose("down");
    compose("up", "--wait");
    report("down and up");
    try (OrreryClient client = OrreryClient.builder(ClusterFile.read(folder)).build()) {
      Set<String> stored =
          client.container("app", "items").items().pageSize(1000).stream()
              .map(item -> item.tree().get("id").asText())
              .collect(Collectors.toSet());
      assertThat(acknowledged).isNotEmpty().allMatch(stored::contains);
    }
  }

  @Test
  void theEmulatorNeedsOnePortMappedToAnyOther() throws Exception {
    file = "compose.emulator.yaml";
    compose("up", "--build", "--wait");
    report("healthy");
    compose("cp", "emulator:/var/lib/orrery/secrets/ca.pem", folder.toString());
    try (OrreryClient client =
        OrreryClient.builder()
            .endpoint("https://localhost:8084")
            .key(KEY)
            .caCertificate(folder.resolve("ca.pem"))
            .build()) {
      createContainer(client);
    }

    startWriters("https://localhost:8084", "https://emulator:8081", "direct");

    awaitProgress();
    assertNoFailure();
  }

  private static void createContainer(OrreryClient client) {
    client
        .createDatabase("app")
        .execute()
        .createContainer(ContainerSpec.of("items", "/id").withCapacity(Capacity.SERVERLESS))
        .execute();
  }

  private static StatusView status(OrreryClient client) {
    return StatusView.of(client.admin().status().execute(), List.of());
  }

  /** The SDK makes up host names when an endpoint fails, so neither writer has a name server. */
  private void startWriters(String fromHost, String fromContainer, String mode) throws Exception {
    Path trust = folder.resolve("trust.p12");
    Program.run(
        folder,
        JAVA_BIN.resolve("keytool"),
        "-importcert",
        "-noprompt",
        "-file",
        "ca.pem",
        "-keystore",
        trust,
        "-storepass",
        "changeit");
    List<String> writer =
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-DCOSMOS.DISABLE_IMDS_ACCESS=true",
            "-Djavax.net.ssl.trustStore=" + trust,
            "-Djavax.net.ssl.trustStorePassword=changeit",
            "-cp",
            CLASS_PATH,
            SdkWriter.class.getName());

    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    List<Object> onHost = new ArrayList<>(List.of(JAVA_BIN.resolve("java")));
    onHost.add("-Djdk.net.hosts.file=" + hosts);
    onHost.addAll(writer);
    onHost.addAll(List.of(fromHost, "host-", mode));
    writers.add(new Program(folder, Map.of("ORRERY_KEY", KEY), onHost));

    List<Object> inContainer =
        new ArrayList<>(
            List.of(
                "docker",
                "run",
                "--rm",
                "-i",
                "--user=root",
                "--no-healthcheck",
                "--entrypoint=java"));
    inContainer.addAll(List.of("--network=" + PROJECT + "_default", "--dns=127.0.0.1"));
    inContainer.addAll(List.of("--env=ORRERY_KEY", "--volume=" + trust + ":" + trust + ":ro"));
    Splitter.on(File.pathSeparator)
        .omitEmptyStrings()
        .splitToStream(CLASS_PATH)
        .forEach(entry -> inContainer.add("--volume=" + entry + ":" + entry + ":ro"));
    inContainer.add("orrery:local");
    inContainer.addAll(writer);
    inContainer.addAll(List.of(fromContainer, "container-", mode));
    writers.add(new Program(folder, Map.of("ORRERY_KEY", KEY), inContainer));
  }

  private void awaitProgress() throws IOException {
    for (Program writer : writers) {
      int before = outcomes(writer, "acknowledged ").size();
      await()
          .atMost(Program.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(outcomes(writer, "acknowledged ").size())
                      .as(lastErrors(writer))
                      .isGreaterThan(before + 5));
    }
  }

  private void assertNoFailure() throws IOException {
    for (Program writer : writers) {
      assertThat(outcomes(writer, "failed ")).as(lastErrors(writer)).isEmpty();
    }
  }

  private static List<String> outcomes(Program writer, String kind) throws IOException {
    return writer
        .out()
        .lines()
        .filter(line -> line.startsWith(kind))
        .map(line -> line.substring(kind.length()))
        .toList();
  }

  private String compose(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("docker", "compose", "-p", PROJECT, "-f"));
    command.add(Program.ROOT.resolve("deploy").resolve(file).toString());
    command.addAll(List.of(arguments));
    return run(
        Map.of(
            "ORRERY_KEY",
            KEY,
            "ORRERY_TLS_DIR",
            folder.toString(),
            "ORRERY_CONSISTENCY",
            "Strong",
            "ORRERY_PORT",
            file.equals("compose.yaml") ? "8081" : "8084"),
        command);
  }

  private String run(Map<String, String> environment, List<String> command) throws Exception {
    return new Program(folder, environment, command).succeed();
  }

  private static String lastErrors(Program writer) throws IOException {
    String log = writer.err();
    return log.substring(Math.max(0, log.length() - 5000));
  }

  private void report(String step) throws IOException {
    List<Integer> failures = new ArrayList<>();
    for (Program writer : writers) {
      failures.add(outcomes(writer, "failed ").size());
    }
    System.out.printf("%s: %s after %s; failures by writer: %s%n", file, step, clock, failures);
  }
}
