package io.orrery.protocol.sim;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Topologies;
import io.orrery.protocol.sim.Coverage.Path;
import java.util.HashMap;
import java.util.Map;

/** The record of what the control plane has committed: who wrote when, and by what right. */
final class Appointments {
  private final Coverage coverage;
  private final Map<Long, Place> writers = new HashMap<>();
  private long nonMemberForcedIn;

  Appointments(Topology founding, Coverage coverage) {
    this.coverage = coverage;
    writers.put(founding.getEpoch(), Place.of(founding.getWriteRegion()));
  }

  Place writerIn(long epoch) {
    return writers.get(epoch);
  }

  /** Forcing a non-member voids the promises made in all earlier epochs. */
  boolean voided(long epoch) {
    return epoch < nonMemberForcedIn;
  }

  void onCommitted(Topology before, Topology after) {
    writers.put(after.getEpoch(), Place.of(after.getWriteRegion()));
    if (after.getWriterSince() != before.getWriterSince()) {
      onFailover(before, after);
    }
    if (!after.getPromised().equals(before.getPromised())) {
      coverage.hit(Path.POLICY_CHANGE);
    }
    if (after.getRegionsCount() != before.getRegionsCount()) {
      boolean added = after.getRegionsCount() > before.getRegionsCount();
      coverage.hit(added ? Path.REGION_ADDED : Path.REGION_REMOVED);
    }
    for (Region region : after.getRegionsList()) {
      Membership was = Topologies.membership(before, region.getName());
      if (region.getMembership() != was && region.getMembership() != Membership.JOINING) {
        coverage.hit(region.getMembership() == Membership.OUT ? Path.EVICTION : Path.ADMISSION);
      }
    }
  }

  private void onFailover(Topology before, Topology after) {
    if (after.getSealedVersion() != 0) {
      coverage.hit(Path.PLANNED_FAILOVER);
    } else if (before.getForceTo().isEmpty()) {
      coverage.hit(Path.AUTOMATIC_FAILOVER);
    } else if (Topologies.membership(before, before.getForceTo()) == Membership.MEMBER) {
      coverage.hit(Path.FORCED_FAILOVER);
    } else {
      coverage.hit(Path.NON_MEMBER_FORCED);
      nonMemberForcedIn = after.getEpoch();
    }
  }
}
