package io.orrery.control;

import io.orrery.model.OrreryException;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Drain;
import io.orrery.proto.api.Failover;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.History;
import io.orrery.protocol.Observations;
import io.orrery.protocol.Policies;
import io.orrery.protocol.RegionView;
import io.orrery.protocol.ReplicaSets;
import io.orrery.protocol.Topologies;
import io.orrery.replication.Monotonic;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Records what an operator asks for in the topology, from where any control leader carries it out.
 * Asking again for what is already so, or under way, changes nothing.
 */
final class Intents {
  private final Catalog catalog;
  private final Topology topology;
  private final Function<String, RegionView> regions;
  private final Observations observations;

  Intents(Catalog catalog, Function<String, RegionView> regions, Observations observations) {
    this.catalog = catalog;
    this.topology = catalog.topology();
    this.regions = regions;
    this.observations = observations;
  }

  /** Returns the next topology, or the current one. */
  Topology record(AdminRequest request) {
    return switch (request.getKindCase()) {
      case FAILOVER -> failover(request.getFailover());
      case CONFIGURE -> configure(request.getConfigure());
      case ADD_REGION -> addRegion(request.getAddRegion());
      case REMOVE_REGION -> removeRegion(request.getRemoveRegion());
      case DRAIN -> drain(request.getDrain());
      default -> throw OrreryException.badRequest("The control plane does not take that request.");
    };
  }

  private Topology failover(Failover failover) {
    Region target = existing(failover.getRegion());
    String name = target.getName();
    String pending =
        topology.getForceTo().isEmpty() ? topology.getHandoverTo() : topology.getForceTo();
    if (name.equals(topology.getForceTo())
        || (name.equals(pending) && !failover.getForce())
        || (name.equals(topology.getWriteRegion()) && pending.isEmpty())) {
      return topology;
    }
    if (!pending.isEmpty() && (!failover.getForce() || name.equals(topology.getWriteRegion()))) {
      throw OrreryException.conflict("A failover to " + pending + " is under way.");
    }
    requireEpochs();
    if (target.getLeaving() || !target.getEstablished() || copying(name)) {
      throw OrreryException.conflict(
          name + " does not hold a whole copy of the data, or is being removed.");
    }
    if (!regions.apply(name).healthy()) {
      throw OrreryException.conflict(name + " is not answering the control plane.");
    }
    if (failover.getForce()) {
      return Topologies.next(topology).setForceTo(name).clearHandoverTo().build();
    }
    if (target.getMembership() != Membership.MEMBER
        || regions.apply(topology.getWriteRegion()).failed()) {
      throw OrreryException.conflict(
          "The log cannot drain from %s to %s just now. A forced failover may lose writes."
              .formatted(topology.getWriteRegion(), name));
    }
    return Topologies.next(topology).setHandoverTo(name).build();
  }

  private Topology drain(Drain drain) {
    NodeInfo node =
        catalog
            .node(drain.getNode())
            .filter(found -> found.getRole() == NodeRole.DATA)
            .orElseThrow(
                () -> OrreryException.notFound("There is no data node '" + drain.getNode() + "'."));
    Set<String> draining = new TreeSet<>(topology.getDrainingList());
    if (!(drain.getUndo() ? draining.remove(node.getName()) : draining.add(node.getName()))) {
      return topology;
    }
    List<NodeInfo> region = catalog.dataNodes(node.getRegion());
    if (!drain.getUndo()
        && region.stream().filter(other -> !draining.contains(other.getName())).count()
            < Placement.REPLICAS) {
      throw OrreryException.conflict(
          "%s would be left with fewer than %d nodes. Add one first."
              .formatted(node.getRegion(), Placement.REPLICAS));
    }
    return Topologies.next(topology).clearDraining().addAllDraining(draining).build();
  }

  private Topology configure(Configure change) {
    Policy current = topology.hasTarget() ? topology.getTarget() : topology.getPromised();
    Policy target = checked(Policies.changed(current, change));
    if (target.getMultiWrite() && !current.getMultiWrite()) {
      requireEpochs();
    }
    List<Region> order = ordered(change.getPrioritiesList());
    if (target.equals(current) && order.equals(topology.getRegionsList())) {
      return topology;
    }
    Topology ordered = topology.toBuilder().clearRegions().addAllRegions(order).build();
    return (target.equals(current) ? Topologies.next(ordered) : Topologies.towards(ordered, target))
        .build();
  }

  static Policy checked(Policy policy) {
    if (policy.getLevel() == ConsistencyLevel.ACCOUNT_DEFAULT
        || policy.getLevel() == ConsistencyLevel.UNRECOGNIZED
        || policy.getFailover() == FailoverMode.UNRECOGNIZED) {
      throw OrreryException.badRequest("The consistency level or the failover mode is not known.");
    }
    if (policy.getMultiWrite() && Policies.needsMembership(policy.getLevel())) {
      throw OrreryException.badRequest(
          "Multi-region writes need Session consistency or a weaker level.");
    }
    if (policy.getMaxStalenessOps() < 1
        || policy.getMaxStalenessOps() > Integer.MAX_VALUE
        || policy.getMaxStalenessSeconds() < 1
        || policy.getMaxStalenessSeconds() > TimeUnit.DAYS.toSeconds(1)) {
      throw OrreryException.badRequest(
          "Staleness must be bounded by 1 to 2,147,483,647 operations and 1 to 86,400 seconds.");
    }
    return policy;
  }

  private List<Region> ordered(List<String> priorities) {
    if (priorities.isEmpty()) {
      return topology.getRegionsList();
    }
    List<Region> order = priorities.stream().distinct().map(this::existing).toList();
    if (order.size() != priorities.size() || order.size() != topology.getRegionsCount()) {
      throw OrreryException.badRequest(
          "The priorities must name each region once: " + names() + ".");
    }
    return order;
  }

  private Topology addRegion(String name) {
    Optional<Region> present = Topologies.region(topology, name);
    if (present.isPresent()) {
      return present.get().getLeaving()
          ? Topologies.withRegion(topology, name, region -> region.setLeaving(false)).build()
          : topology;
    }
    requireEpochs();
    if (!hasLiveNode(name)) {
      throw OrreryException.badRequest(
          "No data node of a region '" + name + "' has joined the cluster. Start its nodes first.");
    }
    return Topologies.adding(topology, name);
  }

  private boolean hasLiveNode(String region) {
    return catalog.dataNodes(region).stream()
        .anyMatch(
            node ->
                observations.heardWithin(
                    node.getName(), Topologies.leaseNanos(topology), Monotonic.now()));
  }

  private Topology removeRegion(String name) {
    if (existing(name).getLeaving()) {
      return topology;
    }
    if (List.of(topology.getWriteRegion(), topology.getHandoverTo(), topology.getForceTo())
        .contains(name)) {
      throw OrreryException.conflict(
          name + " takes the writes. Fail over to another region first.");
    }
    requireEpochs();
    if (topology.getEnforced().getMultiWrite() && !regions.apply(name).healthy()) {
      throw OrreryException.conflict(
          name
              + " is not answering, and may hold writes that no other region has. To give them up, turn multi-region writes off first.");
    }
    long now = Monotonic.now();
    if (!catalog.partitions().stream()
        .allMatch(partition -> observations.writing(topology, partition, now))) {
      throw OrreryException.conflict(
          "%s is not taking writes in every partition, and may still need the data in %s."
              .formatted(topology.getWriteRegion(), name));
    }
    Topology leaving =
        Topologies.withRegion(topology, name, region -> region.setLeaving(true)).build();
    if (Topologies.membership(topology, name) != Membership.OUT
        && !Topologies.canSpare(leaving, Set.of(name))) {
      throw OrreryException.conflict(
          "Too few of the other regions are members for " + name + " to be spared.");
    }
    return leaving;
  }

  private boolean copying(String region) {
    return catalog.partitions().stream()
        .flatMap(
            partition -> ReplicaSets.in(partition, region).flatMap(observations::report).stream())
        .anyMatch(reported -> reported.report().getCopying());
  }

  private Region existing(String name) {
    return Topologies.region(topology, name)
        .orElseThrow(
            () ->
                OrreryException.notFound(
                    "There is no region '" + name + "'. The regions are " + names() + "."));
  }

  private String names() {
    return topology.getRegionsList().stream()
        .map(Region::getName)
        .collect(Collectors.joining(", "));
  }

  private void requireEpochs() {
    if (topology.getEpoch() >= History.MAX_EPOCH) {
      throw OrreryException.forbidden(
          "The account has used all " + History.MAX_EPOCH + " of its epochs.");
    }
  }
}
