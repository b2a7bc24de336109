package io.orrery.deploy.shipped;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.MoreCollectors;
import com.google.common.io.MoreFiles;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ItemFeed;
import io.orrery.client.OrreryClient;
import io.orrery.proto.SharedData;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.server.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs what {@code mvn package} built, as a user would. */
@Tag("extended")
class DistributionTest {
  private static final Path TARGET = Program.ROOT.resolve("deploy/target");
  private static final Path ORRERY = TARGET.resolve("orrery/bin/orrery");

  @TempDir Path folder;

  @Test
  void anImportIsInEveryRegionAndSurvivesKillNine() throws Exception {
    Path volcanoes = SharedData.path("conformance/datasets/volcanoes.json").toAbsolutePath();
    int port = Ports.freeBlock(100);
    try (Program up = Program.start(folder, ORRERY, "up", "--port", port)) {
      up.awaitOutput("Ready");
      Program.run(
          folder,
          ORRERY,
          "import",
          volcanoes,
          "--database=geo",
          "--container=volcanoes",
          "--partition-key=/Country");
      assertEveryRegionHolds(1576);

      try (Program second = Program.start(folder, ORRERY, "up", "--port", Ports.freeBlock(100))) {
        assertThat(second.exitCode()).isEqualTo(1);
        assertThat(second.err()).hasLineCount(1).contains("in use by another process");
      }
    }

    try (Program up = Program.start(folder, ORRERY, "up", "--port", port)) {
      up.awaitOutput("Ready");
      assertEveryRegionHolds(1576);
      assertThat(Program.run(folder, ORRERY, "verify")).contains("replicas: 9");

      up.terminate();
      assertThat(up.exitCode()).isZero();
      assertThat(up.err()).doesNotContain("ERROR", "Exception");
    }
  }

  @Test
  void theArchiveRunsTheDemoFromElsewhere() throws Exception {
    Path archive =
        MoreFiles.listFiles(TARGET).stream()
            .filter(file -> file.toString().endsWith(".tar.gz"))
            .collect(MoreCollectors.onlyElement());
    Path home = Files.createDirectory(folder.resolve("un packed"));
    Program.run(folder, "tar", "-xzf", archive, "-C", home, "--strip-components=1");
    Path link = Files.createSymbolicLink(folder.resolve("orrery"), home.resolve("bin/orrery"));

    Program.run(folder, link, "warm-up");

    assertThat(home.resolve("lib/classes.jsa")).isNotEmptyFile();
    assertThat(Program.run(folder, link, "demo")).contains("Strong");
  }

  @Test
  void aFreshCloneBuildsWhenItMustAndRunsTheDemo() throws Exception {
    Path clone = folder.resolve("fresh clone");
    Program.run(folder, "git", "clone", "--quiet", Program.ROOT.toUri(), clone);
    Path launcher = clone.resolve("orrery");

    Program first = Program.start(folder, launcher, "--version");
    assertThat(first.succeed()).matches("orrery \\d\\S*\\n");
    assertThat(first.err()).startsWith("Building Orrery");

    Program demo = Program.start(folder, launcher, "demo");
    assertThat(demo.succeed()).contains("Strong");
    assertThat(demo.err()).doesNotContain("Building Orrery");

    Files.writeString(
        clone.resolve("proto/src/main/protobuf/orrery/api.proto"), "?", StandardOpenOption.APPEND);
    try (Program broken = Program.start(folder, launcher, "--version")) {
      assertThat(broken.exitCode()).isEqualTo(1);
      assertThat(broken.err()).contains("orrery: the build failed");
    }
  }

  private void assertEveryRegionHolds(int count) throws IOException {
    ClusterFile cluster = ClusterFile.read(folder.resolve("orrery-data"));
    assertThat(cluster.regions()).hasSize(3);
    try (OrreryClient client = OrreryClient.builder(cluster).build()) {
      Container volcanoes = client.container("geo", "volcanoes");
      for (ClusterFile.Region region : cluster.regions()) {
        ItemFeed feed =
            volcanoes.items().consistency(ConsistencyLevel.EVENTUAL).region(region.name());
        await().atMost(Program.PATIENCE).until(() -> feed.stream().count(), n -> n == count);
        assertThat(feed.firstPage().execute().region()).isEqualTo(region.name());
      }
    }
  }
}
