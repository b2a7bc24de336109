package io.orrery.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeaseBalancerTest {
  private final LeaseBalancer balancer = new LeaseBalancer("me", 100);

  private static List<Lease> leases(long beat, String... owners) {
    return IntStream.range(0, owners.length)
        .mapToObj(i -> new Lease("" + i, new FeedRange("", "FF"), owners[i], "", beat, "", ""))
        .toList();
  }

  @Test
  void takesOnlyItsShareOfFreeLeases() {
    assertThat(balancer.decide(leases(1, "a", "", "", ""), Set.of(), 0).take()).hasSize(2);
  }

  @Test
  void asksTheBusiestOwnerOnlyWhenThatMakesSharesMoreEven() {
    assertThat(balancer.decide(leases(1, "a", "b", "b", "b"), Set.of(), 0).claim())
        .extracting(Lease::owner)
        .containsExactly("b");
    assertThat(balancer.decide(leases(2, "me", "b", "b"), Set.of("0"), 0).claim()).isEmpty();
  }

  @Test
  void takesALeaseOnlyOnceItHasStoodStillForItsDuration() {
    assertThat(balancer.decide(leases(1, "a"), Set.of(), 0).take()).isEmpty();
    assertThat(balancer.decide(leases(2, "a"), Set.of(), 500).take()).isEmpty();
    assertThat(balancer.decide(leases(2, "a"), Set.of(), 599).take()).isEmpty();
    assertThat(balancer.decide(leases(2, "a"), Set.of(), 600).take()).hasSize(1);
  }
}
