package io.orrery.deploy.status;

import com.google.common.base.Ascii;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.NodeStatus;
import io.orrery.proto.api.PartitionStatus;
import io.orrery.proto.api.PartitionUsage;
import io.orrery.proto.api.Policy;
import io.orrery.proto.api.RegionStatus;
import io.orrery.proto.api.ReplicaSetStatus;
import io.orrery.protocol.Policies;
import io.orrery.server.config.Spellings;
import java.util.List;

/**
 * The status as {@code --json} prints it. Protobuf's own JSON would not do: it puts 64-bit numbers
 * in quotes.
 *
 * @param failover manual or automatic, whether chosen or by default
 */
public record StatusView(
    String writeRegion,
    long epoch,
    String consistency,
    long maxStalenessOps,
    int maxStalenessSeconds,
    String failover,
    boolean multiWrite,
    String changeInProgress,
    String controlLeader,
    List<Region> regions,
    List<Node> nodes,
    List<Partition> partitions,
    List<UsageView> usage,
    List<FaultView> faults) {

  /** Its lag is the sum of its partitions' in commits, and the greatest in time. */
  public record Region(
      String name,
      String membership,
      boolean healthy,
      long lagOps,
      long lagMillis,
      long tentative) {
    static Region of(RegionStatus region) {
      return new Region(
          region.getName(),
          Ascii.toLowerCase(region.getMembership().name()),
          region.getHealthy(),
          region.getLagOps(),
          region.getLagMillis(),
          region.getTentative());
    }
  }

  /** The account's gateway has an empty region. */
  public record Node(
      String name,
      String region,
      String role,
      boolean up,
      boolean diskFull,
      long lostSessions,
      boolean draining,
      int replicas) {
    static Node of(NodeStatus node) {
      return new Node(
          node.getName(),
          node.getRegion(),
          node.getRole(),
          node.getUp(),
          node.getDiskFull(),
          node.getLostSessions(),
          node.getDraining(),
          node.getReplicas());
    }
  }

  /** A physical partition, with its replica set in each region. */
  public record Partition(
      String database, String container, String rangeId, List<ReplicaSet> regions) {
    static Partition of(PartitionStatus partition) {
      return new Partition(
          partition.getDatabase(),
          partition.getContainer(),
          partition.getRangeId(),
          partition.getRegionsList().stream().map(ReplicaSet::of).toList());
    }
  }

  /** The leader is empty while there is none. */
  public record ReplicaSet(
      String name,
      String leader,
      long term,
      List<String> nodes,
      long epoch,
      long lsn,
      long lagOps,
      long lagMillis,
      boolean rebuilding) {
    static ReplicaSet of(ReplicaSetStatus set) {
      return new ReplicaSet(
          set.getRegion(),
          set.getLeader(),
          set.getTerm(),
          set.getNodesList(),
          set.getEpoch(),
          set.getLsn(),
          set.getLagOps(),
          set.getLagMillis(),
          set.getRebuilding());
    }
  }

  public static StatusView of(ClusterStatus status, List<PartitionUsage> usage) {
    Policy policy = status.getPolicy();
    return new StatusView(
        status.getWriteRegion(),
        status.getEpoch(),
        Spellings.of(policy.getLevel()),
        policy.getMaxStalenessOps(),
        policy.getMaxStalenessSeconds(),
        Policies.automaticFailover(policy) ? "automatic" : "manual",
        policy.getMultiWrite(),
        status.getChangeInProgress(),
        status.getControlLeader(),
        status.getRegionsList().stream().map(Region::of).toList(),
        status.getNodesList().stream().map(Node::of).toList(),
        status.getPartitionsList().stream().map(Partition::of).toList(),
        usage.stream().map(UsageView::of).toList(),
        status.getFaultsList().stream().map(FaultView::of).toList());
  }
}
