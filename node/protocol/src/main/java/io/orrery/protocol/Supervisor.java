package io.orrery.protocol;

import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One control leader's decisions about leases, membership, failover and policy. Every step that it
 * proposes follows from the topology alone, so a new leader finishes what an old one began.
 */
public final class Supervisor {
  /** A planned failover that has not drained within this many leases is called off. */
  private static final int HANDOVER_LEASES = 4;

  /** Likewise a split. */
  private static final int SPLIT_LEASES = 4;

  private final long startedAt;
  private final Map<String, Long> lastGrantedFrom = new HashMap<>();
  private final Set<String> revoked = new HashSet<>();
  private long seenVersion;
  private long seenAt;

  /** A predecessor may have granted leases until the moment that this leader was elected. */
  public Supervisor(long now) {
    startedAt = now;
  }

  /**
   * Returns the length of the lease to send a node of the region, along with this topology. Zero is
   * a refusal: it must not count as a lease up to the time of asking, which would let through the
   * reads that were already being held.
   *
   * @param confirmedAt no other control leader had been elected by this time
   */
  public long grant(String region, Topology topology, long confirmedAt, long now) {
    if (revoked.contains(region)) {
      return 0;
    }
    lastGrantedFrom.merge(region, confirmedAt, Math::max);
    return Math.max(0, Topologies.leaseNanos(topology) - Leases.outlasting(now - confirmedAt));
  }

  /**
   * Returns the topology to commit next, if any. It must not be called again, and the topology must
   * not otherwise change, until that has been committed; if the commit fails, this object is spent.
   */
  public Optional<Topology> decide(
      Topology topology, Function<String, RegionView> regions, long now) {
    if (topology.getVersion() != seenVersion) {
      seenVersion = topology.getVersion();
      seenAt = now;
    }
    revoked.clear();
    Optional<String> successor = successor(topology, regions);
    if (successor.isPresent()) {
      return revoke(topology.getWriteRegion(), topology, now)
          ? Optional.of(promote(topology, successor.get()))
          : Optional.empty();
    }
    Optional<Topology> removal = remove(topology, regions, now);
    if (removal.isPresent() || !topology.getHandoverTo().isEmpty()) {
      return removal.or(() -> handOver(topology, regions, now));
    }
    if (topology.hasSplit()) {
      return now - seenAt > SPLIT_LEASES * Topologies.leaseNanos(topology)
          ? Optional.of(Topologies.next(topology).build())
          : Optional.empty();
    }
    return changePolicy(topology, regions, now).or(() -> admit(topology, regions, now));
  }

  private static Optional<String> successor(
      Topology topology, Function<String, RegionView> regions) {
    if (!topology.getForceTo().isEmpty()) {
      return Optional.of(topology.getForceTo());
    }
    if (!Policies.automaticFailover(topology.getPromised())
        || topology.getEpoch() >= History.MAX_EPOCH
        || !regions.apply(topology.getWriteRegion()).failed()) {
      return Optional.empty();
    }
    return topology.getRegionsList().stream()
        .filter(region -> region.getMembership() == Membership.MEMBER && !region.getLeaving())
        .map(Region::getName)
        .filter(name -> regions.apply(name).healthy())
        .findFirst();
  }

  /** Stops renewing a region's leases, and tells whether the last has run out. */
  private boolean revoke(String region, Topology topology, long now) {
    revoked.add(region);
    long from = Math.max(startedAt, lastGrantedFrom.getOrDefault(region, 0L));
    return now - from >= Leases.outlasting(Topologies.leaseNanos(topology));
  }

  private static Topology promote(Topology topology, String successor) {
    Topology appointed =
        appoint(
                Topologies.withRegion(topology, successor, r -> r.setMembership(Membership.MEMBER)),
                successor)
            .build();
    String deposed = topology.getWriteRegion();
    Membership left =
        Topologies.canSpare(appointed, Set.of(deposed)) ? Membership.OUT : Membership.JOINING;
    return Topologies.withRegion(appointed, deposed, r -> r.setMembership(left))
        .setVersion(appointed.getVersion())
        .build();
  }

  private static Topology.Builder appoint(Topology.Builder next, String writer) {
    long epoch = next.getEpoch() + 1;
    return next.setEpoch(epoch)
        .setWriterSince(epoch)
        .setWriteRegion(writer)
        .clearSealedVersion()
        .clearHandoverTo()
        .clearForceTo();
  }

  private Optional<Topology> remove(
      Topology topology, Function<String, RegionView> regions, long now) {
    for (Region region : topology.getRegionsList()) {
      String name = region.getName();
      if (name.equals(topology.getWriteRegion()) || region.getMembership() == Membership.OUT) {
        continue;
      }
      RegionView view = regions.apply(name);
      if (!view.failed() && !view.stalled() && !region.getLeaving()) {
        continue;
      }
      Membership left = demotion(topology, region, view);
      // Until its lease ends the region may serve Strong reads, which would miss any write
      // acknowledged without it.
      if (left != region.getMembership() && revoke(name, topology, now)) {
        Topology.Builder next = Topologies.withRegion(topology, name, r -> r.setMembership(left));
        if (name.equals(topology.getHandoverTo())) {
          next.clearHandoverTo();
        }
        return Optional.of(next.build());
      }
    }
    return Optional.empty();
  }

  /**
   * One of only two places can never be spared, and a member is never sent a whole copy, so one
   * that has stalled goes back to joining.
   */
  private Membership demotion(Topology topology, Region region, RegionView view) {
    Set<String> without = new HashSet<>(revoked);
    without.add(region.getName());
    if (Topologies.canSpare(topology, without)) {
      return Membership.OUT;
    }
    return view.stalled() && Topologies.places(topology) == 2
        ? Membership.JOINING
        : region.getMembership();
  }

  private Optional<Topology> handOver(
      Topology topology, Function<String, RegionView> regions, long now) {
    String target = topology.getHandoverTo();
    if (regions.apply(target).settled()) {
      return Optional.of(
          appoint(Topologies.next(topology), target)
              .setSealedVersion(topology.getVersion())
              .build());
    }
    return now - seenAt > HANDOVER_LEASES * Topologies.leaseNanos(topology)
        ? Optional.of(Topologies.next(topology).clearHandoverTo().build())
        : Optional.empty();
  }

  /**
   * Readers get the new promise once every member has logged a rule that keeps it. Writers drop the
   * old one once the leases that carried it have run out.
   */
  private Optional<Topology> changePolicy(
      Topology topology, Function<String, RegionView> regions, long now) {
    if (!topology.hasTarget()) {
      return Optional.empty();
    }
    Policy target = topology.getTarget();
    if (!topology.getPromised().equals(target)) {
      boolean settled =
          topology.getRegionsList().stream()
              .filter(region -> region.getMembership() == Membership.MEMBER)
              .allMatch(region -> regions.apply(region.getName()).settled());
      return settled
          ? Optional.of(Topologies.next(topology).setPromised(target).build())
          : Optional.empty();
    }
    return topology.getEnforced().equals(target) || earlierLeasesEnded(topology, now)
        ? Optional.of(Topologies.next(topology).setEnforced(target).clearTarget().build())
        : Optional.empty();
  }

  /**
   * Joining takes two steps: writes start to wait for the region, and only once it has applied that
   * rule in every partition, and so everything acknowledged without it, is it leased and
   * promotable.
   */
  private Optional<Topology> admit(
      Topology topology, Function<String, RegionView> regions, long now) {
    for (int i = 0; i < topology.getRegionsCount(); i++) {
      Region region = topology.getRegions(i);
      String name = region.getName();
      RegionView view = regions.apply(name);
      boolean out = region.getMembership() == Membership.OUT;
      if (region.getLeaving()) {
        // A region that answers first hands in its tentative writes.
        if (out && (region.getOrigin() == 0 || view.settled() || view.failed())) {
          return Optional.of(
              Topologies.next(topology).removeRegions(i).setEpoch(topology.getEpoch() + 1).build());
        }
      } else if (out && view.healthy() && view.inStep() && earlierLeasesEnded(topology, now)) {
        return Optional.of(
            Topologies.withRegion(topology, name, r -> r.setMembership(Membership.JOINING))
                .build());
      } else if (region.getMembership() == Membership.JOINING && view.healthy() && view.settled()) {
        return Optional.of(
            Topologies.withRegion(
                    topology, name, r -> r.setMembership(Membership.MEMBER).setEstablished(true))
                .build());
      }
    }
    return Optional.empty();
  }

  private boolean earlierLeasesEnded(Topology topology, long now) {
    return now - seenAt >= Leases.outlasting(Topologies.leaseNanos(topology));
  }
}
