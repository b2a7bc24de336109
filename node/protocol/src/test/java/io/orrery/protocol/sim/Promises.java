package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.protocol.sim.Invariant.BOUNDED_LOSS_IS_WITHIN_K_AND_T;
import static io.orrery.protocol.sim.Invariant.BOUNDED_READS_ARE_LINEARIZABLE_IN_THE_WRITE_REGION;
import static io.orrery.protocol.sim.Invariant.BOUNDED_READS_ARE_WITHIN_K_AND_T;
import static io.orrery.protocol.sim.Invariant.MEMBERS_HOLD_STRONG_WRITES;
import static io.orrery.protocol.sim.Invariant.STRONG_LOSES_NOTHING;
import static io.orrery.protocol.sim.Invariant.STRONG_READS_ARE_LINEARIZABLE;
import static io.orrery.protocol.sim.Scheduler.MILLI;
import static io.orrery.protocol.sim.Scheduler.SECOND;

import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Region;
import io.orrery.protocol.sim.Coverage.Path;

/**
 * Checks what clients are told against the commit trees. The log fixes the order of writes, so a
 * read is linearizable if it includes all that was acknowledged or read before it arrived.
 */
final class Promises {
  /** The last commits that clients knew of when a read arrived. */
  record Arrival(int partition, long at, Entry knownUnderStrong, Entry knownInWriteRegion) {}

  private final Cluster cluster;

  Promises(Cluster cluster) {
    this.cluster = cluster;
  }

  Arrival arrival(int partition) {
    Entry newest = cluster.tree(partition).newest();
    return new Arrival(
        partition,
        cluster.scheduler.now(),
        newest.last(entry -> entry.acknowledged() || entry.readUnderStrong),
        newest.last(entry -> entry.acknowledged() || entry.readInWriteRegion));
  }

  void onAcknowledged(int partition, Entry write, Policy promise) {
    cluster.coverage.hit(
        switch (promise.getLevel()) {
          case STRONG -> Path.STRONG_WRITE;
          case BOUNDED_STALENESS -> Path.BOUNDED_WRITE;
          default -> Path.WEAKER_WRITE;
        });
    if (!write.acknowledged()) {
      write.promise = promise;
      write.acknowledgedAt = cluster.scheduler.now();
      requireKept(partition, write);
    }
  }

  void onStrongRead(Arrival arrival, Entry log, int item) {
    Entry value = log.item(item);
    Entry before = arrival.knownUnderStrong();
    Entry known =
        (cluster.appointments.voided(before.epoch()) ? before.fork(log) : before).item(item);
    if (!cluster.appointments.voided(log.epoch())) {
      STRONG_READS_ARE_LINEARIZABLE.require(
          value.holds(known), () -> "read " + value + " after " + known + " was known");
      value.readUnderStrong = true;
      requireKept(arrival.partition(), value);
    }
  }

  void onBoundedReadInWriteRegion(Arrival arrival, Entry log, int item) {
    Entry value = log.item(item);
    Entry known = surviving(arrival, log).item(item);
    if (!cluster.appointments.voided(log.epoch())) {
      BOUNDED_READS_ARE_LINEARIZABLE_IN_THE_WRITE_REGION.require(
          value.holds(known), () -> "read " + value + " after " + known + " was known");
      value.readInWriteRegion = true;
    }
  }

  void onBoundedReadElsewhere(Arrival arrival, Entry log, Policy promise) {
    if (cluster.appointments.voided(log.epoch())) {
      return;
    }
    long allowedOps = promise.getLevel() == STRONG ? 0 : promise.getMaxStalenessOps();
    Entry known = surviving(arrival, log);
    Entry fork = known.fork(log);
    for (Entry entry = known; entry != fork; entry = entry.parent) {
      Entry missed = entry;
      if (missed.acknowledged() && missed.changesItems() && missed.acknowledgedAt < arrival.at()) {
        cluster.coverage.hit(Path.STALE_BOUNDED_READ);
        BOUNDED_READS_ARE_WITHIN_K_AND_T.require(
            missed.commit.getCount() - fork.commit.getCount() <= allowedOps
                && arrival.at() - missed.acknowledgedAt <= maxStaleness(promise),
            () -> "a read at " + log + " missed " + missed + " under " + promise);
      }
    }
  }

  /** Checks a commit that the latest writer lacks; the fork is the last that it has. */
  void requireLossAllowed(Entry lost, Entry fork) {
    if (cluster.appointments.voided(lost.epoch())) {
      return;
    }
    STRONG_LOSES_NOTHING.require(!promisedByStrong(lost), () -> lost + " is lost");
    Policy promise = lost.promise;
    if (promise != null && promise.getLevel() == BOUNDED_STALENESS && lost.changesItems()) {
      cluster.coverage.hit(Path.BOUNDED_WRITE_LOST);
      long firstCount = fork.commit.getCount() + 1;
      Entry first = lost.last(e -> e.changesItems() && e.commit.getCount() == firstCount);
      long span = (lost.commit.getTimestampMillis() - first.commit.getTimestampMillis()) * MILLI;
      BOUNDED_LOSS_IS_WITHIN_K_AND_T.require(
          lost.commit.getCount() - fork.commit.getCount() <= promise.getMaxStalenessOps()
              && span <= maxStaleness(promise),
          () -> "lost " + first + " to " + lost + " under " + promise);
    }
  }

  void requireMembersHoldStrongWrites(int partition) {
    Entry promised = cluster.tree(partition).newest().last(Promises::promisedByStrong);
    if (cluster.appointments.voided(promised.epoch())) {
      return;
    }
    for (Region region : cluster.topology().getRegionsList()) {
      if (region.getMembership() == Membership.MEMBER) {
        Entry head = cluster.group(Place.of(region.getName()), partition).store().head();
        MEMBERS_HOLD_STRONG_WRITES.require(
            head.holds(promised), () -> region.getName() + " at " + head + " lacks " + promised);
      }
    }
  }

  private void requireKept(int partition, Entry entry) {
    Entry fork = cluster.tree(partition).newest().fork(entry);
    if (fork != entry) {
      requireLossAllowed(entry, fork);
    } else if (promisedByStrong(entry)) {
      requireMembersHoldStrongWrites(partition);
    }
  }

  /** A read that is held across a failover need not see what that lost; the loss has its check. */
  private static Entry surviving(Arrival arrival, Entry log) {
    Entry known = arrival.knownInWriteRegion();
    return log.epoch() > known.epoch() ? known.fork(log) : known;
  }

  private static boolean promisedByStrong(Entry entry) {
    return entry.readUnderStrong || (entry.promise != null && entry.promise.getLevel() == STRONG);
  }

  private static long maxStaleness(Policy policy) {
    return policy.getMaxStalenessSeconds() * SECOND;
  }
}
