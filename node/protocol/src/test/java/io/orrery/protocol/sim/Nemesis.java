package io.orrery.protocol.sim;

import java.util.ArrayList;
import java.util.List;

/**
 * Makes trouble at random. Each run draws its own few kinds, because a bug that needs three faults
 * of one kind in a row hides when every kind is in play.
 */
final class Nemesis {
  private enum Trouble {
    ISOLATE,
    CUT,
    CUT_ONE_WAY,
    SLOW_LINK,
    CRASH_NODE,
    CRASH_REGION,
    PAUSE_NODE,
    PAUSE_REGION,
    NEW_RAFT_LEADER,
    NEW_CONTROL_LEADER,
    PLANNED_FAILOVER,
    FORCED_FAILOVER,
    CHANGE_POLICY,
    ADD_OR_REMOVE_REGION,
    LOSE_DISKS,
    SPLIT
  }

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Operator operator;
  private final List<Trouble> repertoire = new ArrayList<>();
  private final long longestGapMillis;
  private boolean stopped;

  private Nemesis(Cluster cluster) {
    this.cluster = cluster;
    scheduler = cluster.scheduler;
    operator = new Operator(cluster);
    repertoire.add(scheduler.pick(List.of(Trouble.ISOLATE, Trouble.CUT)));
    for (int i = 1 + scheduler.below(6); i > 0; i--) {
      repertoire.add(scheduler.pick(List.of(Trouble.values())));
    }
    longestGapMillis = scheduler.pick(List.of(600, 1_500, 3_000));
  }

  static Nemesis start(Cluster cluster) {
    Scheduler scheduler = cluster.scheduler;
    cluster.network.mishapRate(scheduler.pick(List.of(0.0, 0.01, 0.05, 0.25)));
    cluster.trimRate = scheduler.pick(List.of(0.0, 0.02, 0.1));
    cluster.slowDiskRate = scheduler.pick(List.of(0.0, 0.02, 0.2));
    Nemesis nemesis = new Nemesis(cluster);
    scheduler.after(scheduler.millis(200, 800), nemesis::strike);
    return nemesis;
  }

  void stop() {
    stopped = true;
  }

  private void strike() {
    if (stopped) {
      return;
    }
    Trouble trouble = scheduler.pick(repertoire);
    Place place =
        scheduler.chance(0.3) ? cluster.writeRegion() : scheduler.pick(cluster.dataPlaces());
    List<Place> others = new ArrayList<>(cluster.setup.voters());
    others.remove(place);
    Place other = scheduler.pick(others);
    long duration = scheduler.millis(100, scheduler.chance(0.6) ? 7_000 : 1_500);
    scheduler.trace(() -> trouble + " " + place + " " + other + " for " + duration + " ns");
    inflict(trouble, place, other, duration);
    scheduler.after(scheduler.millis(0, longestGapMillis), this::strike);
  }

  private void inflict(Trouble trouble, Place place, Place other, long duration) {
    Network network = cluster.network;
    List<Node> nodes = cluster.nodes(place);
    switch (trouble) {
      case ISOLATE -> scheduler.after(duration, network.isolate(place));
      case CUT -> scheduler.after(duration, network.cut(place, other));
      case CUT_ONE_WAY ->
          scheduler.after(
              duration,
              scheduler.chance(0.5)
                  ? network.cutOneWay(place, other)
                  : network.cutOneWay(other, place));
      case SLOW_LINK ->
          scheduler.after(duration, network.slow(place, other, scheduler.millis(50, 2_500)));
      case SPLIT -> operator.split(scheduler.below(cluster.setup.partitions()));
      case CRASH_NODE -> crash(scheduler.pick(nodes), duration);
      case CRASH_REGION -> nodes.forEach(node -> crash(node, duration));
      case PAUSE_NODE -> scheduler.pick(cluster.allNodes()).pause(duration);
      case PAUSE_REGION -> nodes.forEach(node -> node.pause(duration));
      case NEW_RAFT_LEADER -> cluster.groups(place).forEach(RaftGroup::elect);
      case NEW_CONTROL_LEADER -> cluster.control.elect();
      case PLANNED_FAILOVER -> operator.failOver(scheduler.pick(cluster.regions()));
      case FORCED_FAILOVER -> operator.force(scheduler.pick(cluster.regions()));
      case CHANGE_POLICY -> operator.change(Setup.randomPolicy(scheduler));
      case ADD_OR_REMOVE_REGION -> addOrRemove(scheduler.chance(0.4) ? Place.ASIA : place);
      case LOSE_DISKS -> cluster.regions().forEach(operator::replaceDisks);
    }
  }

  private void addOrRemove(Place place) {
    if (!operator.add(place)) {
      operator.remove(place);
    }
  }

  private void crash(Node node, long duration) {
    cluster.crash(node);
    scheduler.after(duration, () -> cluster.restart(node));
  }
}
