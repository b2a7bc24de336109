package io.orrery.chaos.cluster;

/** Cleaning up that also happens on Ctrl-C. It may run twice, and on two threads at once. */
final class ExitHook {
  private final Runnable cleanUp;
  private final Thread thread;

  ExitHook(Runnable cleanUp) {
    this.cleanUp = cleanUp;
    this.thread = new Thread(cleanUp, "cluster-clean-up");
  }

  void arm() {
    Runtime.getRuntime().addShutdownHook(thread);
  }

  void runNow() {
    cleanUp.run();
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
    } catch (IllegalStateException exiting) {
      // The hook has been started, and finds nothing left to do.
    }
  }
}
