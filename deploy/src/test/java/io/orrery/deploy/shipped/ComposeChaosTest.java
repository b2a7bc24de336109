package io.orrery.deploy.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs Docker, Compose and the built distribution. */
@Tag("extended")
@Tag("compose")
class ComposeChaosTest {
  @Test
  void aRunBreaksContainersAndLeavesNoneBehind(@TempDir Path folder) throws Exception {
    String containersBefore = Program.run(folder, "docker", "ps", "--all", "--quiet");
    String volumesBefore = Program.run(folder, "docker", "volume", "ls", "--quiet");
    Program run =
        Program.start(
            folder,
            Program.ROOT.resolve("deploy/target/orrery/bin/orrery"),
            "chaos",
            "run",
            "--compose=" + Program.ROOT.resolve("deploy/compose.yaml"),
            "--nemesis=kill,pause,disconnect",
            "--workload=set",
            "--duration=10s",
            "--rate=100",
            "--seed=1",
            "--out=run");

    assertThat(run.succeed()).contains("Verdict: valid");
    assertThat(run.err()).contains("kill -9 ", "pause: pause ", "off the network");
    assertThat(folder.resolve("run/cluster/west-1.log")).content().contains("Ready");
    assertThat(Program.run(folder, "docker", "ps", "--all", "--quiet")).isEqualTo(containersBefore);
    assertThat(Program.run(folder, "docker", "volume", "ls", "--quiet")).isEqualTo(volumesBefore);
  }
}
