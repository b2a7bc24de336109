package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.BOUNDED_STALENESS;
import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.proto.api.ConsistencyLevel.STRONG;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Topologies;
import java.util.List;

/**
 * The shape of a cluster at its start.
 *
 * @param voters the three places that hold the control plane; all but a witness are regions
 * @param pageSize how many commits one read of a change log gives
 */
record Setup(List<Place> voters, Policy policy, int partitions, int roundTripMillis, int pageSize) {
  private static final List<Place> THREE_REGIONS = List.of(Place.WEST, Place.EAST, Place.EUROPE);
  private static final List<Place> WITH_WITNESS = List.of(Place.WEST, Place.EAST, Place.WITNESS);

  static Setup threeRegions(Policy policy) {
    return new Setup(THREE_REGIONS, policy, 2, 40, 8);
  }

  static Setup random(Scheduler scheduler) {
    return new Setup(
        scheduler.chance(0.7) ? THREE_REGIONS : WITH_WITNESS,
        randomPolicy(scheduler),
        scheduler.pick(List.of(1, 2, 2)),
        scheduler.pick(List.of(0, 10, 40, 150)),
        scheduler.pick(List.of(2, 8, 100)));
  }

  static Policy randomPolicy(Scheduler scheduler) {
    ConsistencyLevel level = scheduler.pick(List.of(STRONG, BOUNDED_STALENESS, SESSION));
    FailoverMode mode =
        scheduler.pick(List.of(FailoverMode.BY_LEVEL, FailoverMode.MANUAL, FailoverMode.AUTOMATIC));
    Policy policy =
        level == BOUNDED_STALENESS
            ? bounded(scheduler.pick(List.of(1, 3, 10, 1_000)), 1 + scheduler.below(2))
            : policy(level);
    return policy.toBuilder()
        .setFailover(mode)
        .setMultiWrite(level == SESSION && scheduler.chance(0.7))
        .build();
  }

  static Policy policy(ConsistencyLevel level) {
    return Policy.newBuilder().setLevel(level).build();
  }

  static Policy bounded(int ops, int seconds) {
    return policy(BOUNDED_STALENESS).toBuilder()
        .setMaxStalenessOps(ops)
        .setMaxStalenessSeconds(seconds)
        .build();
  }

  List<Place> regions() {
    return voters.stream().filter(place -> place != Place.WITNESS).toList();
  }

  Topology founding() {
    List<String> names = regions().stream().map(place -> place.region).toList();
    return Topologies.founding(names, policy, 1_500 + 4 * roundTripMillis).toBuilder()
        .setWitness(voters.contains(Place.WITNESS))
        .build();
  }
}
