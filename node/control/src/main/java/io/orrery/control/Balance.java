package io.orrery.control;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.protocol.Observations;
import io.orrery.protocol.ReplicaSets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Evens out replicas and leaders over a region's nodes, and empties those that are draining. A
 * region has one move under way at a time, and none while it is being repaired.
 */
final class Balance {
  private record Placed(Partition partition, ReplicaSet set, Observations.Reported leader) {}

  private final Catalog catalog;
  private final Observations observations;
  private final Placement placement;
  private final long now;
  private final Draft draft;

  Balance(Catalog catalog, Observations observations, Placement placement, long now) {
    this.catalog = catalog;
    this.observations = observations;
    this.placement = placement;
    this.now = now;
    draft = new Draft(catalog);
  }

  Draft next() {
    for (Region region : catalog.topology().getRegionsList()) {
      List<Placed> sets = settledSets(region.getName());
      List<NodeInfo> nodes = catalog.dataNodes(region.getName());
      if (moveReplica(sets, nodes) || moveLeader(sets, nodes)) {
        break;
      }
    }
    return draft;
  }

  /** All of the region's, or none if any is changing or has no leader. */
  private List<Placed> settledSets(String region) {
    List<Placed> sets = new ArrayList<>();
    for (Partition partition : catalog.partitions()) {
      ReplicaSet set = ReplicaSets.in(partition, region).orElse(null);
      Observations.Reported leader =
          observations.freshReport(catalog.topology(), partition, region, now).orElse(null);
      if (set == null
          || leader == null
          || set.getRetiringCount() > 0
          || !Repairs.reached(set, leader.report().getVotersList())) {
        return List.of();
      }
      sets.add(new Placed(partition, set, leader));
    }
    return sets;
  }

  private boolean moveReplica(List<Placed> sets, List<NodeInfo> nodes) {
    Comparator<NodeInfo> burden =
        Comparator.<NodeInfo, Boolean>comparing(node -> placement.draining(node.getName()))
            .thenComparing(placement::replicasOn);
    for (NodeInfo from : nodes.stream().sorted(burden.reversed()).toList()) {
      boolean draining = placement.draining(from.getName());
      for (Placed placed : sets) {
        int index = indexOf(placed.set(), from);
        // With another replica away, the group could not afford to lose this one.
        if (index < 0
            || !placed.set().getReplicasList().stream()
                .allMatch(
                    replica ->
                        isUp(replica) || (draining && replica.getNode().equals(from.getName())))) {
          continue;
        }
        Optional<NodeInfo> to =
            placement
                .spare(from.getRegion(), placed.set())
                .filter(
                    spare ->
                        draining || placement.replicasOn(from) - placement.replicasOn(spare) > 1);
        if (to.isPresent()) {
          return change(placed, draft.move(placed.set(), index, to.get()));
        }
      }
    }
    return false;
  }

  private boolean moveLeader(List<Placed> sets, List<NodeInfo> nodes) {
    Multiset<String> led =
        sets.stream()
            .map(placed -> placed.leader().node())
            .collect(Collectors.toCollection(HashMultiset::create));
    for (Placed placed : sets) {
      ReplicaSet set = placed.set();
      Optional<NodeInfo> to =
          nodes.stream()
              .filter(
                  node ->
                      placement.available(node)
                          && indexOf(set, node) >= 0
                          && led.count(placed.leader().node()) - led.count(node.getName()) > 1)
              .min(Comparator.comparing(node -> led.count(node.getName())));
      long term = placed.leader().report().getTerm();
      if (to.isPresent() && set.getYieldingTerm() == term) {
        return false;
      }
      if (to.isPresent()) {
        List<Replica> order = new ArrayList<>(set.getReplicasList());
        Collections.rotate(order, -indexOf(set, to.get()));
        return change(
            placed,
            set.toBuilder().clearReplicas().addAllReplicas(order).setYieldingTerm(term).build());
      }
    }
    return false;
  }

  private boolean isUp(Replica replica) {
    return catalog.node(replica.getNode()).filter(placement::isUp).isPresent()
        && !observations.lost(replica);
  }

  private static int indexOf(ReplicaSet set, NodeInfo node) {
    return set.getReplicasList().stream().map(Replica::getNode).toList().indexOf(node.getName());
  }

  private boolean change(Placed placed, ReplicaSet next) {
    Partition partition = placed.partition();
    Container container = catalog.ownerOf(partition);
    draft
        .change()
        .addContainers(
            container.toBuilder()
                .setPartitions(
                    container.getPartitionsList().indexOf(partition),
                    partition.toBuilder()
                        .setSets(partition.getSetsList().indexOf(placed.set()), next)));
    return true;
  }
}
