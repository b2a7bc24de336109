package io.orrery.replication.partition;

import io.orrery.protocol.Authority;
import io.orrery.replication.Tuning;
import io.orrery.replication.WallClock;
import io.orrery.replication.raft.RaftHost;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * What the partition replicas of one node have in common.
 *
 * @param authority the node's latest topology and lease
 * @param exists whether the catalog has a partition; it is never older than the authority
 * @param onProgress called when a leader has something that the control plane is waiting to hear
 */
public record PartitionContext(
    RaftHost raft,
    Evaluator evaluator,
    Supplier<Authority> authority,
    LongPredicate exists,
    WallClock clock,
    Tuning tuning,
    Runnable onProgress) {
  /** Empty once the partition has been split or deleted: a later topology would unseal it. */
  Optional<Authority> authorityOver(long partition) {
    Authority latest = authority.get();
    return exists.test(partition) ? Optional.of(latest) : Optional.empty();
  }
}
