package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.Step;
import io.orrery.proto.peer.Heartbeat;
import io.orrery.protocol.Leases;
import io.orrery.protocol.Splits;
import io.orrery.protocol.sim.Coverage.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands in for one region's Raft group: a single committed store, and a leader for each term. */
final class RaftGroup {
  static final long LEADER_LEASE = 200 * MILLI;

  final int partition;

  /** Changes when the partition is split. The simulation follows the half that keeps the items. */
  final long id;

  final Place place;
  final ReplicaSet set;

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final List<Node> nodes;
  private Store store;
  private long term;
  private @Nullable Node elected;
  private List<Step> uncommitted = List.of();
  private boolean dissolved;
  private long retiredIn = Long.MAX_VALUE;

  RaftGroup(Cluster cluster, Place place, int partition, long group, Store seed) {
    id = cluster.idOf(partition);
    this.cluster = cluster;
    this.place = place;
    this.partition = partition;
    scheduler = cluster.scheduler;
    nodes = cluster.nodes(place);
    store = seed;
    ReplicaSet.Builder replicas = ReplicaSet.newBuilder().setRegion(place.region).setGroup(group);
    for (Node node : nodes) {
      replicas.addReplicas(
          Replica.newBuilder()
              .setSerial(group * nodes.size() + replicas.getReplicasCount())
              .setNode(node.toString()));
    }
    set = replicas.build();
    scheduler.after(0, this::watch);
  }

  Store store() {
    return store;
  }

  void reportFork(Node node, Heartbeat.Builder heartbeat) {
    Topology rule = store.state().getRule();
    if (Splits.seals(rule, id)) {
      heartbeat.putForks(set.getReplicas(nodes.indexOf(node)).getSerial(), rule.getVersion());
    }
  }

  /** The group goes on, on each node, until that has heard of the topology that replaces it. */
  void retire(long version) {
    retiredIn = version;
  }

  boolean isRetiredOn(Node node) {
    return node.authority().topology().getVersion() >= retiredIn;
  }

  /** The leaders that believe they lead, deposed ones included. */
  List<Leader> leaders() {
    List<Leader> leaders = new ArrayList<>(2);
    for (Node node : nodes) {
      for (Leader leader : node.leaders) {
        if (leader.group == this) {
          leaders.add(leader);
        }
      }
    }
    return leaders;
  }

  /** Starts a new term. The old leader is not told for a while. */
  void elect() {
    List<Node> voters =
        nodes.stream().filter(node -> node.running() && !isRetiredOn(node)).toList();
    if (dissolved || voters.size() <= nodes.size() / 2) {
      return;
    }
    if (scheduler.chance(0.5)) {
      commit(uncommitted);
    }
    uncommitted = List.of();
    Node winner = scheduler.pick(voters);
    long won = ++term;
    elected = winner;
    scheduler.trace(() -> winner + " leads partition " + partition + " in term " + won);
    for (Leader deposed : leaders()) {
      if (deposed.node == winner) {
        deposed.close();
      } else {
        cluster.coverage.hit(Path.DEPOSED_RAFT_LEADER_LINGERED);
        deposed.node.after(scheduler.millis(0, 5_000), deposed::close);
      }
    }
    Store inherited = store;
    winner.afterOnOwnClock(
        won == 1 ? 0 : Leases.outlasting(LEADER_LEASE),
        () -> {
          if (term == won && !isRetiredOn(winner)) {
            new Leader(cluster, this, winner, won, inherited).start();
          }
        });
  }

  /** Sends one round of appends, with an entry or without. A deposed leader hears nothing back. */
  void replicate(Leader leader, List<Step> entry, Runnable onMajority) {
    if (leader.term != term) {
      return;
    }
    if (!entry.isEmpty()) {
      uncommitted = entry;
    }
    scheduler.after(
        scheduler.chance(cluster.slowDiskRate) ? scheduler.millis(20, 400) : scheduler.millis(1, 4),
        () -> {
          if (leader.term != term) {
            return;
          }
          if (!hasQuorum()) {
            scheduler.after(100 * MILLI, () -> replicate(leader, entry, onMajority));
            return;
          }
          if (!entry.isEmpty()) {
            uncommitted = List.of();
            commit(entry);
          }
          onMajority.run();
        });
  }

  void onCrash(Node node) {
    if (node == elected) {
      elected = null;
    }
  }

  /** Ends the group for good, and its data with it. */
  void dissolve() {
    dissolved = true;
    term++;
    leaders().forEach(Leader::vanish);
    cluster.tree(partition).destroy(store);
  }

  private void commit(List<Step> entry) {
    for (Step step : entry) {
      store = cluster.tree(partition).apply(place, store, step);
      scheduler.trace(() -> Traces.applied(this, step));
      if (step.hasRollback() || step.hasCopy()) {
        cluster.promises.requireMembersHoldStrongWrites(partition);
      }
    }
  }

  private boolean hasQuorum() {
    int running = 0;
    for (Node node : nodes) {
      running += node.running() ? 1 : 0;
    }
    return running > nodes.size() / 2;
  }

  private void watch() {
    if (elected == null || !elected.running()) {
      elect();
    }
    if (!dissolved && !nodes.stream().allMatch(this::isRetiredOn)) {
      scheduler.after(scheduler.millis(200, 700), this::watch);
    }
  }
}
