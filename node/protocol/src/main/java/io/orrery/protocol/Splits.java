package io.orrery.protocol;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Split;
import io.orrery.proto.catalog.Topology;
import java.util.List;
import java.util.Optional;

/**
 * Decides when a partition splits. One version of the topology seals its log. Each replica then
 * forks its store, and once all have, the next version replaces the partition by two that start
 * from the forks. Any other next version calls the split off, so none is ever half done across a
 * failover.
 */
public final class Splits {
  private Splits() {}

  public static boolean seals(Topology topology, long partition) {
    return topology.hasSplit() && topology.getSplit().getPartition() == partition;
  }

  /** A region that is away may hold lost writes, which only the whole partition can take back. */
  public static boolean mayBegin(Topology topology) {
    return !topology.hasSplit()
        && !topology.hasTarget()
        && topology.getHandoverTo().isEmpty()
        && topology.getForceTo().isEmpty()
        && topology.getRegionsList().stream()
            .allMatch(
                region -> region.getMembership() == Membership.MEMBER && !region.getLeaving());
  }

  public static Topology begin(Topology topology, Split split) {
    return Topologies.next(topology).setSplit(split).build();
  }

  /** The sealed partition, once each of its replicas holds a fork. */
  public static Optional<Partition> forked(
      Topology topology, List<Partition> partitions, Observations observations) {
    return !topology.hasSplit()
        ? Optional.empty()
        : partitions.stream()
            .filter(partition -> seals(topology, partition.getId()))
            .filter(partition -> partition.getSetsCount() == topology.getRegionsCount())
            .filter(
                partition ->
                    partition.getSetsList().stream()
                        .flatMap(set -> ReplicaSets.all(set).stream())
                        .allMatch(
                            replica ->
                                observations
                                    .lastHeartbeat(replica.getNode())
                                    .filter(
                                        heard ->
                                            heard.getForksOrDefault(replica.getSerial(), 0)
                                                == topology.getVersion())
                                    .isPresent()))
            .findFirst();
  }
}
