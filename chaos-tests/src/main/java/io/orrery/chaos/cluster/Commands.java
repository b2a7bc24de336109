package io.orrery.chaos.cluster;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Runs the system's tools. */
public final class Commands {
  private Commands() {}

  /** Returns what the command printed, or throws that if it failed. */
  public static String run(String... command) throws IOException, InterruptedException {
    return run(new ProcessBuilder(command));
  }

  static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output =
        new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command.command()) + " failed: " + output);
    }
    return output;
  }
}
