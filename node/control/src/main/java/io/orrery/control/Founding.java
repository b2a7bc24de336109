package io.orrery.control;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Greeting;
import io.orrery.protocol.Policies;
import io.orrery.protocol.Topologies;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the cluster that a node belongs to. If any seed has a catalog, that is it; so a node that
 * lost its disk joins rather than founds. Only when every seed answers that it has none does the
 * first of them write the first one.
 *
 * @param seeds the data nodes and the witness that the cluster starts with
 * @param wan the round trip between regions, which leases must allow for
 */
public record Founding(List<NodeInfo> seeds, Policy policy, Duration wan) {
  private static final int BASE_LEASE_MILLIS = 1500;

  public Founding {
    checkArgument(
        seeds.stream().anyMatch(seed -> seed.getRole() == NodeRole.DATA),
        "a cluster needs a data node");
    policy = Intents.checked(policy);
  }

  /** The catalog to start from, given what the seeds that answered have said. */
  Optional<CatalogChange> conclude(String self, List<Greeting> greetings) {
    Optional<CatalogChange> existing =
        greetings.stream()
            .filter(Greeting::hasCatalog)
            .map(Greeting::getCatalog)
            .max(Comparator.comparingLong(CatalogChange::getVersion));
    if (existing.isPresent()
        || greetings.size() < seeds.size()
        || !seeds.get(0).getName().equals(self)) {
      return existing;
    }
    return Optional.of(firstCatalog(greetings.stream().map(Greeting::getNode).toList()));
  }

  private CatalogChange firstCatalog(List<NodeInfo> nodes) {
    List<String> regions =
        nodes.stream()
            .filter(n -> n.getRole() == NodeRole.DATA)
            .map(NodeInfo::getRegion)
            .distinct()
            .toList();
    Topology topology =
        Topologies.founding(
            regions, policy, Ints.checkedCast(BASE_LEASE_MILLIS + 4 * wan.toMillis()));
    List<NodeInfo> voters = new ArrayList<>();
    Voters.wanted(topology, nodes, Set.of())
        .forEach(
            (place, count) -> Voters.candidates(place, nodes).limit(count).forEach(voters::add));
    if (Policies.automaticFailover(policy)) {
      // The first voter is the preferred leader, which is best outside the write region.
      voters.sort(Comparator.comparing(node -> node.getRegion().equals(topology.getWriteRegion())));
    }
    boolean witness = voters.stream().anyMatch(node -> node.getRole() == NodeRole.WITNESS);
    Draft draft = new Draft(Catalog.EMPTY);
    ReplicaSet control = draft.newSet("", voters);
    return draft
        .change()
        .setWhole(true)
        .setAccountId("orrery-" + HexFormat.of().toHexDigits(new SecureRandom().nextInt()))
        .setTopology(topology.toBuilder().setWitness(witness))
        .setControl(control)
        .addAllNodes(nodes)
        .build();
  }
}
