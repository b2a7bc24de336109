package io.orrery.protocol;

import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Reads a topology, and makes the changes to it that need no waiting. */
public final class Topologies {
  /** Above the origins that are given all at once. Each later one has an epoch of its own. */
  private static final int LATER_ORIGINS = 100;

  private Topologies() {}

  /** The first topology of an account: every region a member, and the first one writing. */
  public static Topology founding(List<String> regions, Policy policy, int leaseMillis) {
    Topology.Builder topology =
        Topology.newBuilder()
            .setVersion(1)
            .setEpoch(1)
            .setWriterSince(1)
            .setWriteRegion(regions.get(0))
            .setLeaseMillis(leaseMillis)
            .setPromised(policy)
            .setEnforced(policy);
    for (String name : regions) {
      topology.addRegions(
          Region.newBuilder().setName(name).setMembership(Membership.MEMBER).setEstablished(true));
    }
    return (policy.getMultiWrite() ? numberOrigins(topology) : topology).build();
  }

  public static Optional<Region> region(Topology topology, int origin) {
    return topology.getRegionsList().stream().filter(r -> r.getOrigin() == origin).findFirst();
  }

  /** Empty unless the account has ever had multi-region writes. */
  static List<Integer> origins(Topology topology) {
    return topology.getRegionsList().stream()
        .map(Region::getOrigin)
        .filter(origin -> origin != 0)
        .sorted()
        .toList();
  }

  public static Optional<Region> region(Topology topology, String name) {
    return topology.getRegionsList().stream().filter(r -> r.getName().equals(name)).findFirst();
  }

  public static Membership membership(Topology topology, String name) {
    for (Region region : topology.getRegionsList()) {
      if (region.getName().equals(name)) {
        return region.getMembership();
      }
    }
    return Membership.OUT;
  }

  /** The member that a failover would choose last. */
  public static Optional<String> lastMember(Topology topology) {
    return topology.getRegionsList().stream()
        .filter(region -> region.getMembership() == Membership.MEMBER && !region.getLeaving())
        .map(Region::getName)
        .filter(name -> !name.equals(topology.getWriteRegion()))
        .reduce((earlier, later) -> later);
  }

  public static long leaseNanos(Topology topology) {
    return TimeUnit.MILLISECONDS.toNanos(topology.getLeaseMillis());
  }

  /** Starts the next version, which ends any split. */
  public static Topology.Builder next(Topology topology) {
    return topology.toBuilder().setVersion(topology.getVersion() + 1).clearSplit();
  }

  /** The next version, with one region changed. */
  public static Topology.Builder withRegion(
      Topology topology, String name, UnaryOperator<Region.Builder> change) {
    Topology.Builder next = next(topology);
    for (int i = 0; i < next.getRegionsCount(); i++) {
      if (next.getRegions(i).getName().equals(name)) {
        next.setRegions(i, change.apply(next.getRegions(i).toBuilder()));
      }
    }
    return next;
  }

  /** The first step of a change of policy: writers obey both the old and the new. */
  public static Topology.Builder towards(Topology topology, Policy target) {
    Topology.Builder next =
        next(topology).setTarget(target).setEnforced(Policies.both(topology.getEnforced(), target));
    // SDKs refuse to merge two session tokens of one epoch that have different counters.
    return target.getMultiWrite() && origins(topology).isEmpty()
        ? numberOrigins(next).setEpoch(topology.getEpoch() + 1)
        : next;
  }

  /** A new region starts outside the membership, and joins once it has caught up. */
  public static Topology adding(Topology topology, String name) {
    return next(topology)
        .setEpoch(topology.getEpoch() + 1)
        .addRegions(
            Region.newBuilder()
                .setName(name)
                .setOrigin(
                    origins(topology).isEmpty() ? 0 : LATER_ORIGINS + (int) topology.getEpoch()))
        .build();
  }

  /** Whether writes would still reach a majority of places, the witness among them, without it. */
  public static boolean canSpare(Topology topology, Set<String> regions) {
    int waitedFor = topology.getWitness() ? 1 : 0;
    for (Region region : topology.getRegionsList()) {
      if (!region.getLeaving()
          && region.getMembership() != Membership.OUT
          && !regions.contains(region.getName())) {
        waitedFor++;
      }
    }
    return waitedFor > places(topology) / 2;
  }

  /** The regions that are staying, and the witness. */
  static long places(Topology topology) {
    long staying = topology.getRegionsList().stream().filter(r -> !r.getLeaving()).count();
    return staying + (topology.getWitness() ? 1 : 0);
  }

  private static Topology.Builder numberOrigins(Topology.Builder topology) {
    for (int i = 0; i < topology.getRegionsCount(); i++) {
      topology.getRegionsBuilder(i).setOrigin(i + 1);
    }
    return topology;
  }
}
