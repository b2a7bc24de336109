package io.orrery.control;

import io.orrery.replication.Tuning;
import io.orrery.replication.WallClock;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.raft.RaftHost;
import java.util.function.Supplier;

/**
 * What the control plane's parts on one node have in common.
 *
 * @param startedAt when the node started, on the monotonic clock
 * @param cached the node's own copy of the catalog
 */
record ControlContext(
    RaftHost raft, WallClock clock, Tuning tuning, long startedAt, Supplier<Catalog> cached) {
  PeerNetwork network() {
    return raft.network();
  }
}
