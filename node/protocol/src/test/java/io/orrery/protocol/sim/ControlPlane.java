package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.catalog.Topology;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.protocol.Splits;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands in for the control plane's Raft group, and carries heartbeats to its leaders. */
final class ControlPlane {
  private static final long HEARTBEAT = 200 * MILLI;

  private final Cluster cluster;
  private final Scheduler scheduler;

  /** Those that believe they lead, oldest first. */
  private final List<ControlLeader> leaders = new ArrayList<>();

  private @Nullable ControlLeader current;
  private Topology committed;

  ControlPlane(Cluster cluster, Topology founding) {
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    committed = founding;
  }

  void start() {
    if (current == null || !current.node.running() || majorityRoundTrip(current.node) < 0) {
      elect();
    }
    scheduler.after(scheduler.millis(300, 900), this::start);
  }

  Topology committed() {
    return committed;
  }

  @Nullable ControlLeader current() {
    return current;
  }

  /** Starts a new term, if any voter reaches a majority. The old leader is not told for a while. */
  void elect() {
    List<Node> candidates = new ArrayList<>();
    for (Place place : cluster.setup.voters()) {
      for (Node node : cluster.nodes(place)) {
        if (node.running() && majorityRoundTrip(node) >= 0) {
          candidates.add(node);
        }
      }
    }
    if (candidates.isEmpty()) {
      return;
    }
    ControlLeader deposed = current;
    if (deposed != null) {
      deposed.node.after(scheduler.millis(0, 6_000), () -> retire(deposed));
    }
    Node winner = scheduler.pick(candidates);
    scheduler.trace(() -> winner + " leads the control plane");
    current = new ControlLeader(cluster, winner);
    leaders.add(current);
    current.tick();
  }

  /** How long a majority of voters takes to answer a node; negative if none does. */
  long majorityRoundTrip(Node node) {
    long quickest = -1;
    if (firstRunning(node.place) == null) {
      return quickest;
    }
    Network network = cluster.network;
    for (Place other : cluster.setup.voters()) {
      if (other != node.place
          && network.connected(node.place, other)
          && firstRunning(other) != null) {
        long roundTrip = network.delay(node.place, other) + network.delay(other, node.place);
        quickest = quickest < 0 ? roundTrip : Math.min(quickest, roundTrip);
      }
    }
    return quickest;
  }

  void commit(Topology next, Runnable alongside) {
    scheduler.trace(() -> "control commits " + Traces.line(next));
    cluster.appointments.onCommitted(committed, next);
    Topology before = committed;
    committed = next;
    alongside.run();
    if (before.hasSplit()
        && cluster.partitions().stream().anyMatch(p -> Splits.seals(before, p.getId()))) {
      cluster.coverage.hit(Coverage.Path.SPLIT_CALLED_OFF);
    }
    for (int partition = 0; partition < cluster.setup.partitions(); partition++) {
      cluster.promises.requireMembersHoldStrongWrites(partition);
    }
  }

  void retire(ControlLeader leader) {
    leader.close();
    leaders.remove(leader);
    if (leader == current) {
      current = null;
    }
  }

  void onCrash(Node node) {
    List.copyOf(leaders).stream().filter(leader -> leader.node == node).forEach(this::retire);
  }

  void sendHeartbeats(Node node) {
    if (!leaders.isEmpty()) {
      sendHeartbeat(node, scheduler.pick(leaders));
    }
    node.after(HEARTBEAT, () -> sendHeartbeats(node));
  }

  private void sendHeartbeat(Node node, ControlLeader leader) {
    Heartbeat.Builder draft = Heartbeat.newBuilder().setNode(node.info);
    node.leaders.forEach(partitionLeader -> draft.addLeaders(partitionLeader.report()));
    cluster.groups(node.place).forEach(group -> group.reportFork(node, draft));
    Heartbeat heartbeat = draft.build();
    long askedAt = node.clock();
    Node relay = relay(node.place, leader.node.place);
    carry(
        node,
        relay,
        leader.node,
        () -> {
          if (leader.closed()) {
            return;
          }
          long lease = leader.onHeartbeat(heartbeat);
          Topology topology = leader.topology();
          carry(leader.node, relay, node, () -> node.learn(topology, askedAt, lease));
        });
  }

  private void carry(Node from, @Nullable Node relay, Node to, Runnable delivery) {
    if (relay == null) {
      cluster.network.send(from, to, delivery);
    } else {
      cluster.network.send(from, relay, () -> cluster.network.send(relay, to, delivery));
    }
  }

  private @Nullable Node relay(Place from, Place to) {
    Network network = cluster.network;
    if (!network.connected(from, to)) {
      for (Place place : cluster.setup.voters()) {
        if (network.connected(from, place) && network.connected(place, to)) {
          return firstRunning(place);
        }
      }
    }
    return null;
  }

  private @Nullable Node firstRunning(Place place) {
    for (Node node : cluster.nodes(place)) {
      if (node.running()) {
        return node;
      }
    }
    return null;
  }
}
