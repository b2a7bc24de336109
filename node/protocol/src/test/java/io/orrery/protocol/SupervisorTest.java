package io.orrery.protocol;

import static io.orrery.proto.api.ConsistencyLevel.STRONG;
import static io.orrery.protocol.LoneLeader.policy;
import static io.orrery.protocol.LoneLeader.westAndEast;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.Membership;
import io.orrery.proto.catalog.Topology;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SupervisorTest {
  private static final Topology ALONE = westAndEast(policy(STRONG));
  private static final Topology WITNESSED = ALONE.toBuilder().setWitness(true).build();
  private static final RegionView WELL = new RegionView(false, true, true, true, false);
  private static final RegionView STALLED = new RegionView(false, true, false, false, true);
  private static final RegionView FAILED = new RegionView(true, false, false, false, false);

  private final Supervisor supervisor = new Supervisor(0);

  @Test
  void aRegionIsRemovedOnlyWhenItsLastLeaseHasEndedOnTheSlowestClock() {
    long grantedAt = MILLISECONDS.toNanos(1_000);
    assertThat(supervisor.grant("east", WITNESSED, grantedAt, grantedAt)).isPositive();
    assertThat(eastAfter(WITNESSED, STALLED, 2_640)).isEmpty();
    assertThat(supervisor.grant("east", WITNESSED, grantedAt, grantedAt)).isZero();
    assertThat(eastAfter(WITNESSED, STALLED, 2_700)).contains(Membership.OUT);
  }

  @Test
  void aStalledRegionThatCanNeverBeSparedGoesBackToJoining() {
    assertThat(eastAfter(ALONE, STALLED, 1_000)).isEmpty();
    assertThat(eastAfter(ALONE, STALLED, 2_000)).contains(Membership.JOINING);
  }

  @Test
  void membershipNeverFallsBelowAMajority() {
    assertThat(eastAfter(ALONE, FAILED, 60_000)).isEmpty();
  }

  private Optional<Membership> eastAfter(Topology topology, RegionView east, long millis) {
    return supervisor
        .decide(
            topology, region -> region.equals("east") ? east : WELL, MILLISECONDS.toNanos(millis))
        .map(next -> Topologies.membership(next, "east"));
  }
}
