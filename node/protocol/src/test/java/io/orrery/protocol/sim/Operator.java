package io.orrery.protocol.sim;

import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Split;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Splits;
import io.orrery.protocol.Topologies;
import io.orrery.protocol.sim.Coverage.Path;

/**
 * The operator's commands, with the refusals that the control plane makes. Each tells whether it
 * was proposed.
 */
final class Operator {
  private final Cluster cluster;

  Operator(Cluster cluster) {
    this.cluster = cluster;
  }

  boolean failOver(Place target) {
    Topology topology = cluster.topology();
    return canBeAppointed(target)
        && topology.getForceTo().isEmpty()
        && Topologies.membership(topology, target.region) == Membership.MEMBER
        && propose(Topologies.next(topology).setHandoverTo(target.region).build(), () -> {});
  }

  boolean force(Place target) {
    ControlLeader leader = cluster.control.current();
    Topology.Builder next = Topologies.next(cluster.topology()).clearHandoverTo();
    return canBeAppointed(target)
        && leader != null
        && !leader.heardCopying(target)
        && propose(next.setForceTo(target.region).build(), () -> {});
  }

  boolean split(int partition) {
    Topology topology = cluster.topology();
    return Splits.mayBegin(topology)
        && propose(
            Splits.begin(
                topology, Split.newBuilder().setPartition(cluster.idOf(partition)).build()),
            () -> {});
  }

  boolean change(Policy policy) {
    return propose(Topologies.towards(cluster.topology(), policy).build(), () -> {});
  }

  boolean add(Place place) {
    return !cluster.regions().contains(place)
        && propose(
            Topologies.adding(cluster.topology(), place.region),
            () -> cluster.startEmptyGroups(place));
  }

  boolean remove(Place place) {
    return canBeGivenUp(place)
        && propose(
            Topologies.withRegion(cluster.topology(), place.region, r -> r.setLeaving(true))
                .build(),
            () -> {});
  }

  /** Starts a region's replica sets again, empty, as the control plane does when disks are lost. */
  boolean replaceDisks(Place place) {
    Topology topology = cluster.topology();
    return canBeGivenUp(place)
        && Topologies.membership(topology, place.region) == Membership.OUT
        && propose(
            Topologies.withRegion(topology, place.region, r -> r.setEstablished(false)).build(),
            () -> {
              cluster.coverage.hit(Path.DISKS_LOST);
              cluster.startEmptyGroups(place);
            });
  }

  private boolean canBeAppointed(Place place) {
    return place != cluster.writeRegion()
        && Topologies.region(cluster.topology(), place.region)
            .filter(Region::getEstablished)
            .filter(region -> !region.getLeaving())
            .isPresent();
  }

  // Until the write region has taken over, another may hold the only whole copy.
  private boolean canBeGivenUp(Place place) {
    Topology topology = cluster.topology();
    return place != cluster.writeRegion()
        && cluster.regions().contains(place)
        && topology.getForceTo().isEmpty()
        && !place.region.equals(topology.getHandoverTo())
        && cluster.groups(cluster.writeRegion()).stream()
            .allMatch(group -> group.store().head().epoch() >= topology.getWriterSince());
  }

  private boolean propose(Topology next, Runnable alongside) {
    ControlLeader leader = cluster.control.current();
    if (leader == null || !leader.canPropose()) {
      return false;
    }
    leader.propose(next, alongside);
    return true;
  }
}
