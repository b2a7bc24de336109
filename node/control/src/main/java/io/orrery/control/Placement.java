package io.orrery.control;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.protocol.ReplicaSets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Chooses nodes for new replicas, so that replicas and leaders spread evenly. */
final class Placement {
  static final int REPLICAS = 3;

  private final Catalog catalog;
  private final Predicate<NodeInfo> up;
  private final Map<String, Integer> replicas = new HashMap<>();
  private final Map<String, Integer> leaders = new HashMap<>();

  Placement(Catalog catalog, Predicate<NodeInfo> up) {
    this.catalog = catalog;
    this.up = up;
    for (Partition partition : catalog.partitions()) {
      for (ReplicaSet set : partition.getSetsList()) {
        count(set.getReplicasList().stream().map(Replica::getNode).toList());
      }
    }
  }

  /** Whether it is up and may take a replica. */
  boolean available(NodeInfo node) {
    return isUp(node) && !draining(node.getName());
  }

  boolean isUp(NodeInfo node) {
    return up.test(node);
  }

  boolean draining(String node) {
    return catalog.topology().getDrainingList().contains(node);
  }

  int replicasOn(NodeInfo node) {
    return replicas.getOrDefault(node.getName(), 0);
  }

  /** A new set, on nodes that are away only if there are too few others. */
  ReplicaSet newSet(Draft draft, String region) {
    List<NodeInfo> chosen =
        catalog.dataNodes(region).stream()
            .sorted(awayLastThenBy(replicas))
            .limit(REPLICAS)
            .sorted(awayLastThenBy(leaders))
            .toList();
    count(chosen.stream().map(NodeInfo::getName).toList());
    return draft.newSet(region, chosen);
  }

  /** The least loaded available node of a region that has no replica of the set. */
  Optional<NodeInfo> spare(String region, ReplicaSet set) {
    Set<String> taken =
        ReplicaSets.all(set).stream().map(Replica::getNode).collect(Collectors.toSet());
    return catalog.dataNodes(region).stream()
        .filter(node -> available(node) && !taken.contains(node.getName()))
        .min(awayLastThenBy(replicas));
  }

  private Comparator<NodeInfo> awayLastThenBy(Map<String, Integer> load) {
    return Comparator.<NodeInfo, Boolean>comparing(node -> !available(node))
        .thenComparing(node -> load.getOrDefault(node.getName(), 0));
  }

  private void count(List<String> nodes) {
    leaders.merge(nodes.get(0), 1, Integer::sum);
    nodes.forEach(node -> replicas.merge(node, 1, Integer::sum));
  }
}
