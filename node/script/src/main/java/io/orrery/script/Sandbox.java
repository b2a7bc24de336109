package io.orrery.script;

import io.orrery.model.OrreryException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Runs a node's scripts. Thread-safe; every call blocks. Nothing starts until a script is run. */
public final class Sandbox implements AutoCloseable {
  private final Duration runTime;
  private final Duration idleTime;
  private @Nullable WorkerProcess worker;
  private boolean closed;

  public Sandbox() {
    this(Duration.ofSeconds(5), Duration.ofMinutes(10));
  }

  Sandbox(Duration runTime, Duration idleTime) {
    this.runTime = runTime;
    this.idleTime = idleTime;
  }

  /** Throws a 400 unless the source compiles to a function. */
  public void check(String source) {
    try (Run run = open(null)) {
      run.check(source);
    }
  }

  /** The scope is null for user-defined functions. */
  public Run open(@Nullable Scope scope) {
    return new Run(this, scope, runTime);
  }

  /** Returns once the worker can run a script. */
  Lane openLane() {
    Lane lane = reserveLane();
    try {
      lane.awaitWorker();
      return lane;
    } catch (OrreryException e) {
      lane.close();
      throw e;
    }
  }

  private synchronized Lane reserveLane() {
    if (closed) {
      throw OrreryException.unavailable("The node is shutting down.");
    }
    if (worker == null || !worker.retain()) {
      worker = WorkerProcess.start(idleTime);
    }
    return worker.newLane();
  }

  /** Runs that are under way fail with 503. */
  @Override
  public synchronized void close() {
    closed = true;
    if (worker != null) {
      worker.end();
    }
  }
}
