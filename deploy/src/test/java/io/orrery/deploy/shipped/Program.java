package io.orrery.deploy.shipped;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A child process, with its output in files. Closing it kills it. */
final class Program implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("orrery.root"));
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Process process;
  private final Path out;
  private final Path err;

  /** Runs in the folder, which also takes the output. */
  Program(Path folder, Map<String, String> environment, List<?> command) throws IOException {
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  static Program start(Path folder, Object... command) throws IOException {
    return new Program(folder, Map.of(), Arrays.asList(command));
  }

  /** Returns the output of a command that must succeed. */
  static String run(Path folder, Object... command) throws Exception {
    return start(folder, command).succeed();
  }

  String succeed() throws Exception {
    try {
      assertThat(exitCode()).as(out() + err()).isZero();
      return out();
    } finally {
      close();
    }
  }

  int exitCode() throws Exception {
    assertThat(process.waitFor(10, MINUTES)).as("it ended; " + out() + err()).isTrue();
    return process.exitValue();
  }

  void awaitOutput(String text) throws IOException {
    await().atMost(PATIENCE).until(() -> out().contains(text) || !process.isAlive());
    assertThat(out()).as(err()).contains(text);
  }

  /** Sends SIGTERM. */
  void terminate() {
    process.destroy();
  }

  void closeInput() throws IOException {
    process.getOutputStream().close();
  }

  String out() throws IOException {
    return Files.readString(out);
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  @Override
  public void close() throws InterruptedException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().waitFor();
  }
}
