package io.orrery.protocol;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.proto.peer.LeaderReport;
import io.orrery.proto.peer.LinkReport;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What one control leader has heard from the nodes. */
public final class Observations {
  /** A leader's report, and who sent it when. */
  public record Reported(String node, LeaderReport report, long at) {}

  private record Heard(Heartbeat heartbeat, long at) {}

  private final Map<String, Heard> nodes = new HashMap<>();
  private final Map<Long, Reported> groups = new HashMap<>();
  private final long unheardExcusedUntil;
  private long listeningSince;
  private long lastTickAt;

  /**
   * Nodes never heard from are not taken for failed before the second time: they may be starting.
   */
  public Observations(long now, long unheardExcusedUntil) {
    this.listeningSince = now;
    this.lastTickAt = now;
    this.unheardExcusedUntil = unheardExcusedUntil;
  }

  public void onHeartbeat(Heartbeat heartbeat, long now) {
    String node = heartbeat.getNode().getName();
    nodes.put(node, new Heard(heartbeat, now));
    for (LeaderReport report : heartbeat.getLeadersList()) {
      groups.merge(
          report.getGroup(),
          new Reported(node, report, now),
          (old, next) -> next.report().getTerm() >= old.report().getTerm() ? next : old);
    }
  }

  /** A leader that was itself stalled must not blame the nodes for the silence. */
  public void onTick(Topology topology, long now) {
    if (now - lastTickAt > Topologies.leaseNanos(topology) / 3) {
      listeningSince = now;
    }
    lastTickAt = now;
  }

  public void retainGroups(Set<Long> existing) {
    groups.keySet().retainAll(existing);
  }

  public Optional<Heartbeat> lastHeartbeat(String node) {
    return Optional.ofNullable(nodes.get(node)).map(Heard::heartbeat);
  }

  public Optional<Reported> report(ReplicaSet set) {
    return Optional.ofNullable(groups.get(set.getGroup()));
  }

  /** The report of a region's leader of a partition, if it is no older than a lease. */
  public Optional<Reported> freshReport(
      Topology topology, Partition partition, String region, long now) {
    return ReplicaSets.in(partition, region)
        .flatMap(this::report)
        .filter(reported -> now - reported.at() < Topologies.leaseNanos(topology));
  }

  /** The last heartbeat of each node that has sent one lately. */
  public List<Heartbeat> heardWithin(long nanos, long now) {
    return nodes.values().stream()
        .filter(heard -> now - heard.at() < nanos)
        .map(Heard::heartbeat)
        .toList();
  }

  public boolean heardWithin(String node, long nanos, long now) {
    Heard heard = nodes.get(node);
    return heard != null && now - heard.at() < nanos;
  }

  /** Whether this leader has listened for that long and heard nothing. */
  public boolean silentFor(String node, long nanos, long now) {
    return now - listeningSince >= nanos
        && !heardWithin(node, nanos, now)
        && (nodes.containsKey(node) || now >= unheardExcusedUntil);
  }

  /** Whether its node is known to have lost the replica's files. */
  public boolean lost(Replica replica) {
    return lastHeartbeat(replica.getNode())
        .filter(
            heartbeat ->
                heartbeat.getNode().getIncarnation() != replica.getIncarnation()
                    || heartbeat.getLostSerialsList().contains(replica.getSerial()))
        .isPresent();
  }

  public RegionView view(
      String region,
      Topology topology,
      Collection<NodeInfo> allNodes,
      List<Partition> partitions,
      long now) {
    long lease = Topologies.leaseNanos(topology);
    List<String> dataNodes =
        allNodes.stream()
            .filter(node -> node.getRole() == NodeRole.DATA && node.getRegion().equals(region))
            .map(NodeInfo::getName)
            .toList();
    boolean failed = dataNodes.stream().allMatch(node -> silentFor(node, lease, now));
    boolean healthy = dataNodes.stream().anyMatch(node -> heardWithin(node, lease / 2, now));
    boolean settled = true;
    boolean inStep = true;
    boolean stalled = false;
    for (Partition partition : partitions) {
      Optional<ReplicaSet> found = ReplicaSets.in(partition, region);
      if (found.isEmpty()) {
        return new RegionView(failed, false, false, false, false);
      }
      ReplicaSet set = found.get();
      failed |= !ReplicaSets.hasQuorum(set, r -> usable(r) && !silentFor(r.getNode(), lease, now));
      healthy &=
          ReplicaSets.hasQuorum(set, r -> usable(r) && heardWithin(r.getNode(), lease / 2, now));
      settled &=
          report(set).filter(r -> r.report().getRuleVersion() == topology.getVersion()).isPresent();
      Optional<LinkReport> link = link(topology, partition, region, now);
      inStep &= link.filter(LinkReport::getInStep).isPresent();
      stalled |= link.filter(LinkReport::getStalled).isPresent();
    }
    return new RegionView(failed, healthy && !failed, settled, inStep, stalled);
  }

  /** Whether the write region has taken over the partition, and so needs no other region's log. */
  public boolean writing(Topology topology, Partition partition, long now) {
    return freshReport(topology, partition, topology.getWriteRegion(), now)
        .map(Reported::report)
        .filter(
            report ->
                report.getWriting() && report.getPosition().getEpoch() >= topology.getWriterSince())
        .isPresent();
  }

  /** What the write leader of a partition last said of a region. */
  public Optional<LinkReport> link(
      Topology topology, Partition partition, String region, long now) {
    return freshReport(topology, partition, topology.getWriteRegion(), now).stream()
        .flatMap(reported -> reported.report().getLinksList().stream())
        .filter(link -> link.getRegion().equals(region))
        .findFirst();
  }

  private boolean usable(Replica replica) {
    return !lost(replica)
        && lastHeartbeat(replica.getNode()).filter(Heartbeat::getDiskFull).isEmpty();
  }
}
