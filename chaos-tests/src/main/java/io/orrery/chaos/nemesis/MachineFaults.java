package io.orrery.chaos.nemesis;

import io.orrery.chaos.cluster.Health;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Faults of a node's process, disk, clock or power. */
final class MachineFaults {
  private static final int MIN_SKEW_SECONDS = 20;

  /** Signed requests are refused when clocks differ by 15 minutes. */
  private static final int MAX_SKEW_SECONDS = 300;

  private MachineFaults() {}

  static void kill(Strike strike) throws IOException, InterruptedException {
    String node = strike.node(1);
    strike.did("kill -9 " + node);
    strike.cluster().kill(node);
    strike.afterwards(() -> strike.cluster().start(node));
    strike.hold(() -> Optional.of("the process ended"));
  }

  static void pause(Strike strike) throws IOException, InterruptedException {
    String node = strike.node(1);
    strike.did("pause " + node);
    strike.cluster().pause(node);
    strike.afterwards(() -> strike.cluster().resume(node));
    strike.hold(() -> missed(strike, node));
  }

  static void disconnect(Strike strike) throws IOException, InterruptedException {
    String node = strike.node(1);
    strike.did("take " + node + " off the network");
    strike.cluster().disconnect(node);
    strike.afterwards(() -> strike.cluster().reconnect(node));
    strike.hold(() -> missed(strike, node));
  }

  static void wipe(Strike strike) throws IOException, InterruptedException {
    String node = strike.node(3);
    strike.did("kill " + node + " and delete its data");
    strike.cluster().wipe(node);
    strike.afterwards(() -> strike.cluster().start(node));
    strike.hold(() -> Optional.of("the process ended, and its folder is empty"));
  }

  /** Every clock jumps ahead by its own amount, and then as far behind. */
  static void skewClocks(Strike strike) throws IOException, InterruptedException {
    List<String> nodes = strike.aimed() ? List.of(strike.node(1)) : strike.topology().nodes();
    strike.did("clocks jump up to " + MAX_SKEW_SECONDS + " s ahead, then behind");
    setClocks(strike, nodes, 1);
    strike.afterwards(() -> setClocks(strike, nodes, 0));
    Duration half = strike.length().dividedBy(2);
    strike.hold(
        half,
        () ->
            Optional.of(strike.operator().timestampLead().toSeconds())
                .filter(lead -> lead >= MIN_SKEW_SECONDS / 2)
                .map(lead -> "a new item's _ts was " + lead + " s ahead"));
    setClocks(strike, nodes, -1);
    Thread.sleep(half.toMillis());
  }

  static void cutPowerToOne(Strike strike) throws IOException, InterruptedException {
    cutPower(strike, List.of(strike.node(1)));
  }

  static void cutPowerToAll(Strike strike) throws IOException, InterruptedException {
    cutPower(strike, strike.topology().nodes());
  }

  private static void cutPower(Strike strike, List<String> nodes)
      throws IOException, InterruptedException {
    strike.did("cut the power to " + String.join(", ", nodes));
    boolean forgot = strike.cluster().cutPower(nodes);
    nodes.forEach(node -> strike.afterwards(() -> strike.cluster().start(node)));
    strike.hold(() -> Optional.of("an unsynced file vanished from each disk").filter(s -> forgot));
  }

  private static void setClocks(Strike strike, List<String> nodes, int direction)
      throws IOException, InterruptedException {
    for (String node : nodes) {
      long seconds = strike.random().nextLong(MIN_SKEW_SECONDS, MAX_SKEW_SECONDS);
      strike.cluster().skewClock(node, Duration.ofSeconds(direction * seconds));
    }
  }

  /** Whether the rest of the cluster has noticed that a node is gone. */
  static Optional<String> missed(Strike strike, String node) throws InterruptedException {
    String region = strike.topology().regionOf(node).name();
    if (strike.topology().nodes().size() == 1) {
      return LinkFaults.stall(strike);
    }
    Health now = strike.operator().health();
    if (!now.isUp(node)) {
      return Optional.of("status shows " + node + " down");
    }
    return strike.before().leaders(region).contains(node) && !now.leaders(region).contains(node)
        ? Optional.of(node + " no longer leads")
        : Optional.empty();
  }
}
