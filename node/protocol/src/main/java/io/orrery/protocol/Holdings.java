package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Topology;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.RegionMessage;
import java.util.HashMap;
import java.util.Map;

/**
 * Under Strong, the regions that do not write tell each other how much they hold. They then know
 * that a commit is in every member as soon as the writer does, not half a round trip later.
 */
final class Holdings {
  private final Seat seat;
  private final LeaderLog log;
  private final Map<String, RegionMessage> heard = new HashMap<>();
  private long toldLsn;

  Holdings(Seat seat, LeaderLog log) {
    this.seat = seat;
    this.log = log;
  }

  void onMessage(String from, RegionMessage message) {
    heard.merge(from, message, (old, next) -> next.getHolds() > old.getHolds() ? next : old);
  }

  /** Sends any news, and returns an LSN up to which every member holds the log. */
  long exchange() {
    ReplicaState applied = log.applied();
    Topology rule = applied.getRule();
    // What a region holds after a later epoch has fenced it says nothing of what that epoch keeps.
    if (rule.getEnforced().getLevel() != ConsistencyLevel.STRONG
        || rule.getEpoch() != log.tail().getFence()
        || log.copying()
        || rule.getWriteRegion().equals(seat.region())
        || Topologies.membership(rule, seat.region()) == Membership.OUT) {
      return 0;
    }
    long everywhere = applied.getLsn();
    for (Region region : rule.getRegionsList()) {
      String name = region.getName();
      if (region.getMembership() != Membership.OUT
          && !name.equals(rule.getWriteRegion())
          && !name.equals(seat.region())) {
        everywhere = Math.min(everywhere, heldBy(name, rule.getEpoch()));
        if (toldLsn != applied.getLsn()) {
          seat.effects()
              .send(name, seat.message(rule.getEpoch(), 0).setHolds(applied.getLsn()).build());
        }
      }
    }
    toldLsn = applied.getLsn();
    return everywhere;
  }

  private long heldBy(String region, long epoch) {
    RegionMessage last = heard.get(region);
    return last != null && last.getEpoch() == epoch ? last.getHolds() : 0;
  }
}
