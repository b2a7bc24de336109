package io.orrery.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildProcessTest {
  /** Starts a child, prints its id and waits. */
  static final class Parent {
    public static void main(String[] arguments) throws Exception {
      Process child = ChildProcess.start(new ProcessBuilder("sleep", "120"));
      System.out.println(child.pid());
      child.waitFor();
    }
  }

  @Test
  void aChildEndsEvenWhenItsParentIsKilledOutright() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process parent =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), Parent.class.getName())
            .start();
    try {
      long id = Long.parseLong(parent.inputReader(StandardCharsets.UTF_8).readLine());
      ProcessHandle child = ProcessHandle.of(id).orElseThrow();
      assertThat(child.info().command()).isPresent();

      parent.destroyForcibly();

      // An orphan that nobody reaps still counts as alive, but no longer has a command.
      await().atMost(Duration.ofSeconds(30)).until(() -> child.info().command().isEmpty());
    } finally {
      parent.destroyForcibly();
    }
  }
}
