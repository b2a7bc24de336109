package io.orrery.control;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.protocol.Observations;
import io.orrery.protocol.ReplicaSets;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Tuning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the next change that brings placement in line with the nodes and regions that exist:
 * replacing lost and dead replicas, and adding and dropping a region's sets.
 */
final class Repairs {
  /** One change stays well below the size of a Raft entry. */
  private static final int CHANGE_BYTES = 256 << 10;

  private final Catalog catalog;
  private final Observations observations;
  private final Placement placement;
  private final long rebuildAfterNanos;
  private final long now;
  private final Draft draft;

  Repairs(
      Catalog catalog, Observations observations, Placement placement, Tuning tuning, long now) {
    this.catalog = catalog;
    this.observations = observations;
    this.placement = placement;
    this.rebuildAfterNanos = tuning.rebuildAfter().toNanos();
    this.now = now;
    draft = new Draft(catalog);
  }

  /** Takes the serials of the control group's committed configuration. */
  Draft next(List<Long> controlVoters) {
    updateNodes();
    if (draft.isEmpty()) {
      repairControl(controlVoters);
    }
    if (draft.isEmpty()) {
      repairContainers();
    }
    return draft;
  }

  private void updateNodes() {
    for (Heartbeat heartbeat :
        observations.heardWithin(Topologies.leaseNanos(catalog.topology()), now)) {
      NodeInfo node = heartbeat.getNode();
      if (!catalog.node(node.getName()).equals(Optional.of(node))) {
        draft.change().addNodes(node);
      }
    }
    Set<String> voters =
        ReplicaSets.all(catalog.control()).stream()
            .map(Replica::getNode)
            .collect(Collectors.toSet());
    for (NodeInfo node : catalog.nodes()) {
      boolean holdsData =
          node.getRole() == NodeRole.DATA
              && Topologies.region(catalog.topology(), node.getRegion()).isPresent()
              && (!placement.draining(node.getName()) || catalog.replicasOn(node.getName()) > 0);
      if (!holdsData && !voters.contains(node.getName()) && longSilent(node.getName())) {
        draft.change().addDroppedNodes(node.getName());
      }
    }
  }

  private void repairControl(List<Long> voters) {
    ReplicaSet set = catalog.control();
    boolean reached = reached(set, voters);
    ReplicaSet repaired = replaceOne(set, reached);
    if (repaired.equals(set) && reached) {
      repaired = rebalanceVoters(set);
    }
    if (!repaired.equals(set)) {
      draft.change().setControl(repaired);
      return;
    }
    boolean witness =
        set.getReplicasList().stream().anyMatch(r -> nodeOf(r).getRole() == NodeRole.WITNESS);
    if (reached && witness != catalog.topology().getWitness()) {
      draft.change().setTopology(Topologies.next(catalog.topology()).setWitness(witness));
    }
  }

  private ReplicaSet rebalanceVoters(ReplicaSet set) {
    Map<String, List<Replica>> byPlace =
        set.getReplicasList().stream().collect(Collectors.groupingBy(r -> nodeOf(r).getRegion()));
    Map<String, Integer> wanted =
        Voters.wanted(catalog.topology(), catalog.nodes(), byPlace.keySet());
    for (Map.Entry<String, Integer> place : wanted.entrySet()) {
      List<Replica> present = byPlace.getOrDefault(place.getKey(), List.of());
      Optional<NodeInfo> recruit =
          Voters.candidates(place.getKey(), catalog.nodes())
              .filter(placement::available)
              .filter(node -> present.stream().noneMatch(r -> r.getNode().equals(node.getName())))
              .findFirst();
      if (present.size() < place.getValue() && recruit.isPresent()) {
        return set.toBuilder().addReplicas(draft.newReplica(recruit.get())).build();
      }
    }
    for (int i = set.getReplicasCount() - 1; i >= 0; i--) {
      Replica voter = set.getReplicas(i);
      String place = nodeOf(voter).getRegion();
      if (byPlace.getOrDefault(place, List.of()).size() > wanted.getOrDefault(place, 0)) {
        return set.toBuilder().removeReplicas(i).addRetiring(voter).build();
      }
    }
    return set;
  }

  private void repairContainers() {
    int bytes = 0;
    for (Container container : catalog.containers()) {
      List<Partition> partitions =
          container.getPartitionsList().stream().map(this::repair).toList();
      if (!partitions.equals(container.getPartitionsList())) {
        Container repaired =
            container.toBuilder().clearPartitions().addAllPartitions(partitions).build();
        draft.change().addContainers(repaired);
        bytes += repaired.getSerializedSize();
        if (bytes > CHANGE_BYTES) {
          return;
        }
      }
    }
  }

  private Partition repair(Partition partition) {
    List<ReplicaSet> sets = new ArrayList<>();
    for (Region region : catalog.topology().getRegionsList()) {
      sets.add(
          ReplicaSets.in(partition, region.getName())
              .map(set -> repair(partition, set, region))
              .orElseGet(() -> placement.newSet(draft, region.getName())));
    }
    return Set.copyOf(sets).equals(Set.copyOf(partition.getSetsList()))
        ? partition
        : partition.toBuilder().clearSets().addAllSets(sets).build();
  }

  private ReplicaSet repair(Partition partition, ReplicaSet set, Region region) {
    if (!ReplicaSets.hasQuorum(set, replica -> !observations.lost(replica))) {
      return observations.writing(catalog.topology(), partition, now)
          ? startOver(set, region)
          : set;
    }
    boolean reached =
        observations.report(set).filter(r -> reached(set, r.report().getVotersList())).isPresent();
    ReplicaSet repaired = replaceOne(set, reached);
    if (repaired.equals(set) && reached && set.getReplicasCount() < Placement.REPLICAS) {
      return placement
          .spare(region.getName(), set)
          .map(node -> set.toBuilder().addReplicas(draft.newReplica(node)).build())
          .orElse(set);
    }
    return repaired;
  }

  /**
   * An empty set is safe only in a region that nobody relies on; it is refilled from the writer.
   */
  private ReplicaSet startOver(ReplicaSet set, Region region) {
    Topology topology =
        draft.change().hasTopology() ? draft.change().getTopology() : catalog.topology();
    if (region.getMembership() != Membership.OUT
        || region.getName().equals(topology.getForceTo())) {
      return set;
    }
    draft
        .change()
        .setTopology(
            Topologies.withRegion(topology, region.getName(), r -> r.setEstablished(false)));
    return placement.newSet(draft, region.getName());
  }

  /** Replaces a replica that is lost or long silent, or forgets those that have been replaced. */
  private ReplicaSet replaceOne(ReplicaSet set, boolean reached) {
    if (reached && set.getRetiringCount() > 0) {
      return set.toBuilder().clearRetiring().build();
    }
    for (int i = 0; i < set.getReplicasCount(); i++) {
      Replica replica = set.getReplicas(i);
      boolean lost = observations.lost(replica);
      // A draining node's partitions are moved one at a time, when nothing needs repair.
      boolean drains =
          reached && set.equals(catalog.control()) && placement.draining(replica.getNode());
      if (!lost && !drains && !longSilent(replica.getNode())) {
        continue;
      }
      NodeInfo home = nodeOf(replica);
      Optional<NodeInfo> target =
          lost && placement.available(home)
              ? Optional.of(home)
              : placement.spare(home.getRegion(), set);
      if (target.isPresent() && set.getRetiringCount() < 2 * set.getReplicasCount()) {
        return draft.move(set, i, target.get());
      }
    }
    return set;
  }

  static boolean reached(ReplicaSet set, List<Long> voters) {
    return Set.copyOf(voters)
        .equals(set.getReplicasList().stream().map(Replica::getSerial).collect(Collectors.toSet()));
  }

  private boolean longSilent(String node) {
    return observations.silentFor(node, rebuildAfterNanos, now);
  }

  private NodeInfo nodeOf(Replica replica) {
    return catalog.node(replica.getNode()).orElseThrow();
  }
}
