package io.orrery.control;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides who votes in the control plane: as many from each region, and a witness to break a tie.
 */
final class Voters {
  private Voters() {}

  /** How many voters each place should have. A region votes once it has been a member. */
  static Map<String, Integer> wanted(
      Topology topology, Collection<NodeInfo> nodes, Set<String> voting) {
    List<String> regions =
        topology.getRegionsList().stream()
            .filter(region -> region.getEstablished() || voting.contains(region.getName()))
            .map(Region::getName)
            .toList();
    int each = Placement.REPLICAS;
    for (String region : regions) {
      each = Math.min(each, (int) candidates(region, nodes).count());
    }
    Map<String, Integer> wanted = new LinkedHashMap<>();
    for (String region : regions) {
      wanted.put(region, each);
    }
    if (regions.size() % 2 == 0) {
      nodes.stream()
          .filter(node -> node.getRole() == NodeRole.WITNESS)
          .findFirst()
          .ifPresent(witness -> wanted.put(witness.getRegion(), 1));
    }
    return wanted;
  }

  static Stream<NodeInfo> candidates(String place, Collection<NodeInfo> nodes) {
    return nodes.stream()
        .filter(node -> node.getRole() != NodeRole.GATEWAY && node.getRegion().equals(place));
  }
}
