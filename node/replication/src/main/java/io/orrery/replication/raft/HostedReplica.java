package io.orrery.replication.raft;

import java.util.Optional;

/** A replica of a partition or of the control plane, as the node that keeps it open sees it. */
public interface HostedReplica extends AutoCloseable {
  /** Called every few tens of milliseconds, on a thread that must not block. */
  void tick();

  /**
   * Why the replica has stopped working, if it has. It must then be closed, and may be reopened.
   */
  Optional<Throwable> failure();

  @Override
  void close();
}
