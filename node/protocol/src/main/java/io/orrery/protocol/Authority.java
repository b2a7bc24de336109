package io.orrery.protocol;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Topology;

/**
 * What the control plane has told a node. Until the lease ends, it will take away nothing that this
 * topology gives the node's region.
 *
 * @param leaseUntil on the node's monotonic clock
 */
public record Authority(Topology topology, long leaseUntil) {
  /** Until when a region may act as a member. */
  public long memberUntil(String region) {
    if (Topologies.membership(topology, region) != Membership.MEMBER) {
      return 0;
    }
    return leaseUntil;
  }
}
