package io.orrery.chaos.nemesis;

import static java.util.Objects.requireNonNull;

import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Patience;
import io.orrery.client.Admin;
import io.orrery.client.OrreryException;
import io.orrery.proto.api.ClusterStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Splits and moves of the partitions that the load is using. */
final class Reshaping {
  private static final int LONGEST_HEAD_START_MILLIS = 700;
  private static final Duration REPAIR_LIMIT = Duration.ofSeconds(30);

  private Reshaping() {}

  static void split(Strike strike) throws InterruptedException {
    String range = busyRange(strike);
    Operator operator = strike.operator();
    operator.admin().split(operator.container(), range).execute();
    strike.hold(
        strike.length().dividedBy(2),
        () ->
            Optional.of("status no longer lists it")
                .filter(s -> !operator.ranges().contains(range)));
  }

  /** Another fault strikes at some moment of a split, which may then finish or be called off. */
  static void splitDuring(Strike strike, Nemesis.Action other)
      throws IOException, InterruptedException {
    Operator operator = strike.operator();
    CompletableFuture<String> outcome =
        operator
            .admin()
            .split(operator.container(), busyRange(strike))
            .executeAsync()
            .handle(
                (status, failure) ->
                    failure == null
                        ? "the split finished"
                        : "the split failed with "
                            + requireNonNull(OrreryException.in(failure)).status());
    Thread.sleep(strike.random().nextInt(LONGEST_HEAD_START_MILLIS));
    other.strike(strike);
    strike.afterwards(() -> strike.did(outcome.join()));
  }

  /** Once the node may hold replicas again, some move back while later faults strike. */
  static void drain(Strike strike) throws InterruptedException {
    String node = strike.node(4);
    Admin admin = strike.operator().admin();
    strike.did("drain " + node + ", then let it fill again");
    strike.afterwards(
        () ->
            Patience.await(
                REPAIR_LIMIT,
                () -> {
                  admin.undrain(node).execute();
                  return Optional.empty();
                }));
    ClusterStatus after = admin.drain(node).execute();
    strike.hold(
        Duration.ZERO,
        () ->
            Optional.of("status shows it with no replica")
                .filter(
                    s ->
                        after.getNodesList().stream()
                            .anyMatch(
                                one -> one.getName().equals(node) && one.getReplicas() == 0)));
  }

  private static String busyRange(Strike strike) {
    String range = strike.operator().rangeOf(strike.pick(strike.operator().partitions()));
    strike.did("split range " + range);
    return range;
  }
}
