package io.orrery.chaos.cluster;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/** Starts processes that cannot outlive this one, even if it is killed and runs no hook. */
public final class ChildProcess {
  private ChildProcess() {}

  public static Process start(ProcessBuilder builder) throws IOException {
    Process child = builder.start();
    try {
      // The guard's input is a pipe from this JVM, which closes when the JVM ends.
      Process guard =
          new ProcessBuilder(
                  "sh",
                  "-c",
                  "trap '' INT HUP TERM; read -r _; kill -9 \"$0\"",
                  Long.toString(child.pid()))
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD)
              .start();
      // Through the handle, since Process.destroy would close the pipe.
      child.onExit().thenRun(() -> guard.toHandle().destroyForcibly());
    } catch (IOException e) {
      child.destroyForcibly();
      throw e;
    }
    return child;
  }
}
