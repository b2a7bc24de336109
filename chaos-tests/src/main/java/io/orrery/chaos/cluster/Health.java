package io.orrery.chaos.cluster;

import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.PartitionStatus;
import io.orrery.proto.api.RegionStatus;
import io.orrery.proto.api.ReplicaSetStatus;
import java.util.List;
import java.util.Optional;

/** Reads a cluster's status. */
public record Health(ClusterStatus status) {
  private static final int REPLICAS = 3;

  public boolean isUp(String node) {
    return status.getNodesList().stream()
        .anyMatch(one -> one.getName().equals(node) && one.getUp());
  }

  /** The nodes that lead a partition in the region, once for each. */
  public List<String> leaders(String region) {
    return status.getPartitionsList().stream()
        .flatMap(partition -> partition.getRegionsList().stream())
        .filter(set -> set.getRegion().equals(region) && !set.getLeader().isEmpty())
        .map(ReplicaSetStatus::getLeader)
        .toList();
  }

  public Optional<RegionStatus> region(String name) {
    return status.getRegionsList().stream().filter(one -> one.getName().equals(name)).findFirst();
  }

  /** Says how the cluster falls short of being whole, if it does. */
  public Optional<String> shortfall(Topology topology) {
    if (!status.getChangeInProgress().isEmpty()) {
      return Optional.of("under way: " + status.getChangeInProgress());
    }
    for (Topology.Region region : topology.regions()) {
      for (String node : region.nodes()) {
        if (!isUp(node)) {
          return Optional.of(node + " is down");
        }
      }
      if (region(region.name())
          .filter(one -> one.getHealthy() && one.getMembership() == Membership.MEMBER)
          .isEmpty()) {
        return Optional.of(region.name() + " is not a healthy member");
      }
      for (PartitionStatus partition : status.getPartitionsList()) {
        if (partition.getRegionsList().stream().noneMatch(set -> isWhole(set, region))) {
          return Optional.of(
              "range %s in %s lacks a leader or a replica"
                  .formatted(partition.getRangeId(), region.name()));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isWhole(ReplicaSetStatus set, Topology.Region region) {
    return set.getRegion().equals(region.name())
        && !set.getLeader().isEmpty()
        && !set.getRebuilding()
        && set.getNodesCount() >= Math.min(REPLICAS, region.size());
  }
}
