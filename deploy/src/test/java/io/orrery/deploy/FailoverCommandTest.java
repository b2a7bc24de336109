package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Policy;
import io.orrery.proto.api.RegionStatus;
import org.junit.jupiter.api.Test;

class FailoverCommandTest {
  private static final ClusterStatus STRONG =
      ClusterStatus.newBuilder()
          .setWriteRegion("west")
          .setPolicy(Policy.newBuilder().setLevel(ConsistencyLevel.STRONG))
          .addRegions(RegionStatus.newBuilder().setName("east").setMembership(Membership.MEMBER))
          .addRegions(RegionStatus.newBuilder().setName("asia").setMembership(Membership.JOINING))
          .build();

  @Test
  void forcingANonMemberVoidsTheBound() {
    assertThat(FailoverCommand.warning(STRONG, "asia").orElseThrow())
        .contains("asia is not a member, so forcing it voids the bound");
  }

  @Test
  void forcingAMemberUnderStrongRisksNothing() {
    assertThat(FailoverCommand.warning(STRONG, "east")).isEmpty();
  }
}
