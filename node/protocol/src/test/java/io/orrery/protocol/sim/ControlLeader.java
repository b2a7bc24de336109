package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.protocol.Observations;
import io.orrery.protocol.RegionView;
import io.orrery.protocol.Splits;
import io.orrery.protocol.Supervisor;
import io.orrery.protocol.Topologies;
import io.orrery.protocol.sim.Coverage.Path;
import java.util.List;

/** Drives a {@link Supervisor} and its {@link Observations} as a node does, for one term. */
final class ControlLeader {
  private static final long TICK = 50 * MILLI;

  final Node node;

  private final Cluster cluster;
  private final ControlPlane control;
  private final Supervisor supervisor;
  private final Observations observations;
  private Topology topology;
  private List<Partition> partitions;
  private List<NodeInfo> nodes;
  private long confirmedAt;
  private boolean changing;
  private boolean closed;

  ControlLeader(Cluster cluster, Node node) {
    this.cluster = cluster;
    this.node = node;
    control = cluster.control;
    confirmedAt = node.clock();
    supervisor = new Supervisor(confirmedAt);
    observations = new Observations(confirmedAt, confirmedAt);
    readCatalog();
  }

  Topology topology() {
    return topology;
  }

  boolean closed() {
    return closed;
  }

  void close() {
    closed = true;
  }

  boolean canPropose() {
    return !changing && node.running();
  }

  /** Whether any of a region's partitions was last heard to be half copied. */
  boolean heardCopying(Place place) {
    return cluster.groups(place).stream()
        .flatMap(group -> observations.report(group.set).stream())
        .anyMatch(reported -> reported.report().getCopying());
  }

  /** Returns the lease to send back. */
  long onHeartbeat(Heartbeat heartbeat) {
    long now = node.clock();
    observations.onHeartbeat(heartbeat, now);
    long lease = supervisor.grant(heartbeat.getNode().getRegion(), topology, confirmedAt, now);
    if (lease > 0 && control.current() != this) {
      cluster.coverage.hit(Path.DEPOSED_CONTROL_LEADER_GRANTED);
    }
    return lease;
  }

  void tick() {
    if (closed) {
      return;
    }
    long now = node.clock();
    long roundTrip = control.majorityRoundTrip(node);
    if (roundTrip >= 0) {
      node.after(
          roundTrip,
          () -> confirmedAt = control.current() == this ? Math.max(confirmedAt, now) : confirmedAt);
    }
    if (!changing) {
      observations.onTick(topology, now);
      RegionView[] views = new RegionView[Place.values().length];
      supervisor
          .decide(topology, region -> view(views, region, now), now)
          .ifPresentOrElse(next -> propose(next, () -> {}), this::finishSplit);
    }
    node.after(TICK, this::tick);
  }

  /** A leader that cannot commit a change steps down. One that crashes may have committed it. */
  void propose(Topology next, Runnable alongside) {
    changing = true;
    long oneWay = Math.max(0, control.majorityRoundTrip(node)) / 2 + cluster.scheduler.millis(1, 5);
    cluster.scheduler.after(
        oneWay,
        () -> {
          if (control.current() == this && control.majorityRoundTrip(node) >= 0) {
            control.commit(next, alongside);
            node.after(oneWay, this::onCommitted);
          } else {
            node.after(cluster.scheduler.millis(0, 2_000), () -> control.retire(this));
          }
        });
  }

  private void finishSplit() {
    Splits.forked(topology, partitions, observations)
        .ifPresent(
            parent ->
                propose(Topologies.next(topology).build(), () -> cluster.split(parent.getId())));
  }

  private void onCommitted() {
    if (control.current() != this) {
      return;
    }
    readCatalog();
    changing = false;
    Topology pushed = topology;
    for (Node other : cluster.allNodes()) {
      cluster.network.send(node, other, () -> other.learn(pushed));
    }
  }

  private void readCatalog() {
    topology = control.committed();
    partitions = cluster.partitions();
    nodes = cluster.allNodes().stream().map(each -> each.info).toList();
  }

  private RegionView view(RegionView[] known, String region, long now) {
    int index = Place.of(region).ordinal();
    if (known[index] == null) {
      known[index] = observations.view(region, topology, nodes, partitions, now);
    }
    return known[index];
  }
}
