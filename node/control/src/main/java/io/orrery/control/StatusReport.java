package io.orrery.control;

import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.NodeStatus;
import io.orrery.proto.api.PartitionStatus;
import io.orrery.proto.api.RegionStatus;
import io.orrery.proto.api.ReplicaSetStatus;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.proto.peer.LeaderReport;
import io.orrery.protocol.Observations;
import io.orrery.protocol.RegionView;
import io.orrery.protocol.ReplicaSets;
import io.orrery.protocol.Topologies;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Describes the cluster as the control leader sees it. */
final class StatusReport {
  private final Catalog catalog;
  private final Topology topology;
  private final Observations observations;
  private final long now;

  StatusReport(Catalog catalog, Observations observations, long now) {
    this.catalog = catalog;
    this.topology = catalog.topology();
    this.observations = observations;
    this.now = now;
  }

  ClusterStatus build(String controlLeader, Function<String, RegionView> regions) {
    ClusterStatus.Builder status =
        ClusterStatus.newBuilder()
            .setWriteRegion(topology.getWriteRegion())
            .setEpoch(topology.getEpoch())
            .setPolicy(topology.getPromised())
            .setChangeInProgress(changeInProgress())
            .setControlLeader(controlLeader);
    catalog.nodes().forEach(node -> status.addNodes(node(node)));
    for (Container container : catalog.containers()) {
      for (Partition partition : container.getPartitionsList()) {
        PartitionStatus.Builder described =
            PartitionStatus.newBuilder()
                .setDatabase(catalog.databaseOf(container).getId())
                .setContainer(container.getId())
                .setRangeId(Integer.toString(partition.getRangeId()));
        partition.getSetsList().forEach(set -> described.addRegions(set(partition, set)));
        status.addPartitions(described);
      }
    }
    for (Region region : topology.getRegionsList()) {
      status.addRegions(
          region(region, regions.apply(region.getName()), status.getPartitionsList()));
    }
    return status.build();
  }

  private String changeInProgress() {
    if (!topology.getForceTo().isEmpty()) {
      return "forced failover to " + topology.getForceTo();
    }
    if (!topology.getHandoverTo().isEmpty()) {
      return "planned failover to " + topology.getHandoverTo();
    }
    if (topology.hasSplit()) {
      return "split of a partition";
    }
    if (topology.hasTarget()) {
      return "change of consistency or failover policy";
    }
    ReplicaSet control = catalog.control();
    boolean rebuilding =
        control.getRetiringCount() > 0
            || control.getReplicasList().stream().anyMatch(observations::lost);
    return rebuilding ? "change of the control plane's voters" : "";
  }

  private NodeStatus node(NodeInfo node) {
    Heartbeat last =
        observations.lastHeartbeat(node.getName()).orElse(Heartbeat.getDefaultInstance());
    return NodeStatus.newBuilder()
        .setName(node.getName())
        .setRegion(node.getRegion())
        .setRole(node.getRole().name().toLowerCase(Locale.ROOT))
        .setUp(observations.heardWithin(node.getName(), Topologies.leaseNanos(topology), now))
        .setVoter(
            catalog.control().getReplicasList().stream()
                .anyMatch(voter -> voter.getNode().equals(node.getName())))
        .setDiskFull(last.getDiskFull())
        .setLostSessions(last.getLostSessions())
        .setDraining(topology.getDrainingList().contains(node.getName()))
        .setReplicas(catalog.replicasOn(node.getName()))
        .build();
  }

  private ReplicaSetStatus set(Partition partition, ReplicaSet set) {
    LeaderReport last = lastReport(set);
    ReplicaSetStatus.Builder status =
        ReplicaSetStatus.newBuilder()
            .setRegion(set.getRegion())
            .setTerm(last.getTerm())
            .addAllNodes(set.getReplicasList().stream().map(Replica::getNode).toList())
            .setEpoch(last.getPosition().getEpoch())
            .setLsn(last.getPosition().getLsn())
            .setTentative(last.getTentative())
            .setRebuilding(
                last.getCopying()
                    || set.getRetiringCount() > 0
                    || set.getReplicasList().stream().anyMatch(observations::lost));
    observations
        .freshReport(topology, partition, set.getRegion(), now)
        .ifPresent(reported -> status.setLeader(reported.node()));
    // While the write region is silent, what it last said is the best measure of what is at risk.
    ReplicaSets.in(partition, topology.getWriteRegion()).map(this::lastReport).stream()
        .flatMap(writer -> writer.getLinksList().stream())
        .filter(link -> link.getRegion().equals(set.getRegion()))
        .forEach(link -> status.setLagOps(link.getLagOps()).setLagMillis(link.getLagMillis()));
    return status.build();
  }

  private LeaderReport lastReport(ReplicaSet set) {
    return observations
        .report(set)
        .map(Observations.Reported::report)
        .orElse(LeaderReport.getDefaultInstance());
  }

  private static RegionStatus region(
      Region region, RegionView view, List<PartitionStatus> partitions) {
    RegionStatus.Builder status =
        RegionStatus.newBuilder()
            .setName(region.getName())
            .setMembership(region.getMembership())
            .setHealthy(view.healthy());
    partitions.stream()
        .flatMap(partition -> partition.getRegionsList().stream())
        .filter(set -> set.getRegion().equals(region.getName()))
        .forEach(
            set ->
                status
                    .setLagOps(status.getLagOps() + set.getLagOps())
                    .setTentative(status.getTentative() + set.getTentative())
                    .setLagMillis(Math.max(status.getLagMillis(), set.getLagMillis())));
    return status.build();
  }
}
