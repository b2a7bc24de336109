package io.orrery.deploy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Keeps a server running until the process is asked to stop. */
final class Serving {
  private Serving() {}

  /**
   * On SIGTERM or Ctrl-C, stops the server and ends the process with status 0. Returns only if the
   * thread is interrupted, and throws only if the server fails to become ready; in both cases the
   * caller stops the server.
   */
  static void untilStopped(Runnable stop, CompletableFuture<Void> ready, Runnable announce)
      throws ExecutionException {
    Thread onSignal =
        new Thread(
            () -> {
              stop.run();
              // The JVM would report the signal as a failure.
              Runtime.getRuntime().halt(0);
            },
            "orrery-stop");
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      ready.get();
      announce.run();
      new CompletableFuture<Void>().get();
    } catch (InterruptedException stopRequested) {
      // The flag stays clear, or it would cut short the stop that follows.
    } finally {
      Runtime.getRuntime().removeShutdownHook(onSignal);
    }
  }
}
