package io.orrery.replication.partition;

import io.orrery.protocol.Authority;
import io.orrery.replication.Tuning;
import io.orrery.replication.WallClock;
import io.orrery.replication.raft.RaftHost;
import java.util.function.Supplier;

/**
 * What the partition replicas of one node have in common.
 *
 * @param authority the node's latest topology and lease
 * @param onProgress called when a leader has something that the control plane is waiting to hear
 */
public record PartitionContext(
    RaftHost raft,
    Evaluator evaluator,
    Supplier<Authority> authority,
    WallClock clock,
    Tuning tuning,
    Runnable onProgress) {}
