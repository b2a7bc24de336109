package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.SECOND;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Authority;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One process: it has a clock of its own, and can crash or pause. */
final class Node {
  /** The two ends are 10% apart, the most that the protocol allows for. */
  private static final List<Double> CLOCK_RATES = List.of(0.95, 0.95, 1.0, 1.045, 1.045);

  final NodeInfo info;
  final Place place;

  /** Leaders come and go while the list is being walked. */
  final List<Leader> leaders = new CopyOnWriteArrayList<>();

  private final Scheduler scheduler;
  private final double clockRate;
  private final long clockOffset;
  private Authority authority;
  private boolean up = true;
  private int crashes;
  private long pausedUntil;

  Node(Scheduler scheduler, Place place, int number, Topology topology) {
    this.scheduler = scheduler;
    this.place = place;
    info =
        NodeInfo.newBuilder()
            .setName(place.region + number)
            .setRegion(place.region)
            .setRole(place == Place.WITNESS ? NodeRole.WITNESS : NodeRole.DATA)
            .build();
    clockRate = scheduler.pick(CLOCK_RATES);
    clockOffset = scheduler.between(1, 1_000 * SECOND);
    authority = new Authority(topology, 0);
  }

  long clock() {
    return clockOffset + (long) (scheduler.now() * clockRate);
  }

  Authority authority() {
    return authority;
  }

  boolean up() {
    return up;
  }

  boolean running() {
    return up && scheduler.now() >= pausedUntil;
  }

  /** Runs an action after a delay in true time, unless the process has crashed by then. */
  void after(long delay, Runnable action) {
    int crashesBefore = crashes;
    scheduler.after(
        delay,
        () -> {
          if (up && crashes == crashesBefore) {
            if (running()) {
              action.run();
            } else {
              after(pausedUntil - scheduler.now(), action);
            }
          }
        });
  }

  void afterOnOwnClock(long delay, Runnable action) {
    after((long) Math.ceil(delay / clockRate) + 1, action);
  }

  void learn(Topology topology) {
    learn(topology, 0, 0);
  }

  void learn(Topology topology, long askedAt, long grant) {
    Topology known = authority.topology();
    authority =
        new Authority(
            topology.getVersion() > known.getVersion() ? topology : known,
            Math.max(authority.leaseUntil(), grant == 0 ? 0 : askedAt + grant));
    leaders.forEach(leader -> leader.onAuthority(authority));
  }

  void pause(long duration) {
    pausedUntil = Math.max(pausedUntil, scheduler.now() + duration);
  }

  /** The topology is on disk and survives; the lease does not. */
  void crash() {
    up = false;
    crashes++;
    pausedUntil = 0;
    authority = new Authority(authority.topology(), 0);
    leaders.forEach(Leader::vanish);
  }

  void restart() {
    up = true;
  }

  @Override
  public String toString() {
    return info.getName();
  }
}
