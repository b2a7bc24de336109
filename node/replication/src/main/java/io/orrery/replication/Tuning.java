package io.orrery.replication;

import java.time.Duration;

/**
 * A node's limits.
 *
 * @param logRetention how long the change log keeps a commit
 * @param logMaxBytes the size of each partition's change log
 * @param checkpointBytes how much a replica applies before it checkpoints and purges its Raft log
 * @param rebuildAfter how long a node is silent before its replicas are rebuilt elsewhere
 * @param minFreeBytes the free disk space below which a node refuses writes
 * @param quotas what partitions are held to
 */
public record Tuning(
    Duration logRetention,
    long logMaxBytes,
    long checkpointBytes,
    Duration rebuildAfter,
    long minFreeBytes,
    Quotas quotas) {
  public static final Tuning DEFAULT =
      new Tuning(
          Duration.ofHours(24),
          1L << 30,
          64L << 20,
          Duration.ofSeconds(60),
          128L << 20,
          Quotas.DEFAULT);

  public Tuning with(Quotas other) {
    return new Tuning(
        logRetention, logMaxBytes, checkpointBytes, rebuildAfter, minFreeBytes, other);
  }
}
