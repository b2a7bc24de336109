package io.orrery.chaos.workload;

/**
 * What the workers of one logical partition do. They share the instance, each on its own thread.
 */
public interface Workload {
  /** Makes one worker's next operation, or a few. */
  void step(Worker worker) throws InterruptedException;

  /** Makes a worker's last operations, once every worker has made its last step. */
  default void finish(Worker worker) throws InterruptedException {}
}
