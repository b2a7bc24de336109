package io.orrery.chaos.nemesis;

import io.orrery.chaos.cluster.Health;
import io.orrery.chaos.cluster.Patience;
import io.orrery.client.Admin;
import java.time.Duration;
import java.util.Optional;

/** Changes that an operator makes while the load runs. */
final class RegionChanges {
  private static final int SLOW_ROUND_TRIP_MILLIS = 1200;
  private static final Duration ADD_LIMIT = Duration.ofSeconds(30);

  private RegionChanges() {}

  static void plannedFailover(Strike strike) throws InterruptedException {
    promote(strike, successor(strike), false);
  }

  /**
   * The old write region is first cut off, so that it holds writes that nobody else has; or slowed,
   * so that its writes keep arriving after it has been replaced.
   */
  static void forcedFailover(Strike strike) throws InterruptedException {
    String successor = successor(strike);
    if (strike.aimed()) {
      promote(strike, successor, true);
      return;
    }
    boolean slowed = strike.random().nextInt(3) == 0;
    if (slowed) {
      LinkFaults.slow(strike, strike.writeRegion(), SLOW_ROUND_TRIP_MILLIS);
    } else {
      LinkFaults.isolate(strike, strike.writeRegion());
    }
    Thread.sleep(strike.length().toMillis() / 3);
    promote(strike, successor, true);
    if (!slowed) {
      LinkFaults.returnUninformed(strike, strike.writeRegion());
    }
  }

  static void removeAndAdd(Strike strike) throws InterruptedException {
    String region = strike.readRegion();
    Admin admin = strike.operator().admin();
    strike.did("remove " + region + " from the account, then add it again");
    // If this never works, the wait for recovery says so.
    strike.afterwards(
        () ->
            Patience.await(
                ADD_LIMIT,
                () -> {
                  if (strike.operator().health().region(region).isEmpty()) {
                    admin.addRegion(region).execute();
                  }
                  return Optional.empty();
                }));
    Health after = new Health(admin.removeRegion(region).execute());
    strike.hold(
        () -> Optional.of("status no longer lists it").filter(s -> after.region(region).isEmpty()));
  }

  /** Goes back to the first region when it can, since other faults need its nodes. */
  private static String successor(Strike strike) {
    String first = strike.topology().regionNames().get(0);
    return strike.aimed() || first.equals(strike.writeRegion()) ? strike.readRegion() : first;
  }

  private static void promote(Strike strike, String region, boolean force)
      throws InterruptedException {
    strike.did((force ? "force a failover to " : "fail over to ") + region);
    String promoted = strike.operator().admin().failover(region, force).execute().getWriteRegion();
    strike.hold(
        strike.length().dividedBy(2),
        () ->
            Optional.of("writes moved from " + strike.writeRegion() + " to " + promoted)
                .filter(s -> promoted.equals(region) && !promoted.equals(strike.writeRegion())));
  }
}
