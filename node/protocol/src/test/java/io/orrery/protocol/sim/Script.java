package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.MILLI;
import static io.orrery.protocol.sim.Scheduler.SECOND;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.protocol.Topologies;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The words that a scripted run of three regions is written in. Every invariant still applies. */
final class Script {
  final Coverage coverage = new Coverage();
  final Scheduler scheduler;
  final Cluster cluster;
  final Network network;
  final Operator operator;

  private @Nullable Workload workload;

  Script(long seed, Policy policy) {
    scheduler = new Scheduler(seed);
    cluster = new Cluster(scheduler, Setup.threeRegions(policy), coverage);
    network = cluster.network;
    operator = new Operator(cluster);
    scheduler.runFor(SECOND);
  }

  Script underLoad() {
    workload = Workload.start(cluster);
    scheduler.runFor(SECOND);
    return this;
  }

  void within(long seconds, String what, BooleanSupplier condition) {
    assertThat(scheduler.runUntil(condition, seconds * SECOND))
        .as("%s within %d s", what, seconds)
        .isTrue();
  }

  void awaitMembership(Place place, Membership wanted) {
    within(10, place + " is " + wanted, () -> membership(place) == wanted);
  }

  Membership membership(Place place) {
    return Topologies.membership(cluster.topology(), place.region);
  }

  /** A write to the first item of the first partition, not yet sent. */
  Write newWrite() {
    return new Write(cluster, new Session(cluster, 0), 0, false);
  }

  /** Sends a write to whichever region writes until it is acknowledged. */
  Entry complete(Write write, long seconds) {
    within(
        seconds,
        "a write is acknowledged",
        () -> {
          if (write.outcome() == null) {
            write.attempt(cluster.writeRegion(), 0);
          }
          return write.outcome() != null;
        });
    return requireNonNull(write.outcome());
  }

  /** The region that serves a read sent to a place, or null if none does. */
  @Nullable Place readAt(Place place, ConsistencyLevel level) {
    Read read = new Read(cluster, new Session(cluster, 0), 0, level);
    read.send(place, false);
    scheduler.runUntil(() -> read.servedBy() != null, 900 * MILLI);
    return read.servedBy();
  }

  boolean holds(Place place, Entry entry) {
    return cluster.group(place, 0).store().head().holds(entry);
  }

  void recover() {
    network.heal();
    scheduler.runFor(3 * SECOND);
    if (workload != null) {
      workload.stop();
    }
    Recovery.demand(cluster);
  }
}
