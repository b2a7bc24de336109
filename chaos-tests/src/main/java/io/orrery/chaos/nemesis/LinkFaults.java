package io.orrery.chaos.nemesis;

import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Fault.Kind;
import io.orrery.proto.api.NodeStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Faults of the links between nodes. Clients keep their own connections, except in an outage. */
final class LinkFaults {
  private static final Duration STALL = Duration.ofMillis(700);
  private static final List<Integer> ROUND_TRIPS = List.of(300, 600, 1200, 3000);

  /** Slow enough to put off a region's rollback, yet within the time that it holds a read. */
  private static final int UNINFORMED_ROUND_TRIP_MILLIS = 200;

  private LinkFaults() {}

  static void isolateNode(Strike strike) throws InterruptedException {
    String node = strike.node(3);
    isolate(strike, node);
    strike.hold(() -> MachineFaults.missed(strike, node));
  }

  static void isolateRegion(Strike strike) throws InterruptedException {
    isolate(strike, strike.region());
    strike.hold(() -> stall(strike));
  }

  static void outage(Strike strike) throws InterruptedException {
    String region = strike.region();
    strike.did("cut " + region + " from the other regions and from its clients");
    strike.link(fault(Kind.OUTAGE, region, ""));
    strike.hold(() -> stall(strike));
  }

  /** A region, or sometimes a node, can hear the others but not answer, or the reverse. */
  static void oneWay(Strike strike) throws InterruptedException {
    boolean deaf = strike.random().nextBoolean();
    boolean hasPeers = strike.topology().regions().stream().anyMatch(one -> one.size() >= 3);
    if (hasPeers && !strike.aimed() && strike.random().nextInt(3) == 0) {
      String node = strike.node(3);
      cutOneWay(strike, node, strike.topology().nodes(), deaf);
      strike.hold(() -> MachineFaults.missed(strike, node));
    } else {
      cutOneWay(strike, strike.region(), strike.topology().regionNames(), deaf);
      strike.hold(() -> stall(strike));
    }
  }

  /** The write region and another are cut apart, while both still reach the rest. */
  static void bridge(Strike strike) throws InterruptedException {
    cut(strike, strike.writeRegion(), strike.readRegion());
    if (!strike.aimed() && strike.topology().regions().stream().anyMatch(one -> one.size() >= 3)) {
      String node = strike.node(3);
      List<String> peers = strike.topology().regionOf(node).nodes();
      cut(strike, node, strike.pick(peers.stream().filter(peer -> !peer.equals(node)).toList()));
    }
    strike.hold(() -> stall(strike));
  }

  static void delay(Strike strike) throws InterruptedException {
    int millis = strike.pick(ROUND_TRIPS);
    String region = strike.region();
    slow(strike, region, millis);
    // Where the round trip was short, half of the new one can only be the delay.
    strike.hold(() -> probe(strike, Duration.ofMillis(millis / 2 - 20)));
  }

  /**
   * Ends a deposed region's isolation, except from the control plane's voters. It then meets the
   * other regions' leaders while it still takes itself for the writer, and only fencing stops it.
   */
  static void returnUninformed(Strike strike, String region) throws InterruptedException {
    List<NodeStatus> others =
        strike.before().status().getNodesList().stream()
            .filter(node -> !node.getRegion().equals(region) && !node.getRole().equals("gateway"))
            .toList();
    if (others.stream().allMatch(NodeStatus::getVoter)) {
      return;
    }
    strike.did("let " + region + " reach all but the control plane");
    others.stream()
        .filter(NodeStatus::getVoter)
        .forEach(voter -> strike.link(fault(Kind.CUT, region, voter.getName())));
    slow(strike, region, UNINFORMED_ROUND_TRIP_MILLIS);
    strike.unlink(fault(Kind.ISOLATE, region, ""));
    Thread.sleep(strike.length().toMillis() / 2);
  }

  static void slow(Strike strike, String region, int roundTripMillis) {
    strike.did("make round trips to " + region + " take " + roundTripMillis + " ms");
    for (String other : strike.topology().regionNames()) {
      if (!other.equals(region)) {
        strike.link(fault(Kind.DELAY, region, other).setRoundTripMillis(roundTripMillis));
      }
    }
  }

  static void isolate(Strike strike, String place) {
    strike.did("isolate " + place);
    strike.link(fault(Kind.ISOLATE, place, ""));
  }

  /** Whether a write fails to reach every region in ample time. */
  static Optional<String> stall(Strike strike) throws InterruptedException {
    return probe(strike, STALL.plus(strike.topology().wan().multipliedBy(2)));
  }

  private static Optional<String> probe(Strike strike, Duration limit) throws InterruptedException {
    return strike.operator().probe(strike.operator().partitions().get(0), limit);
  }

  private static void cut(Strike strike, String one, String other) {
    strike.did("cut " + one + " from " + other);
    strike.link(fault(Kind.CUT, one, other));
  }

  private static void cutOneWay(Strike strike, String place, List<String> all, boolean deaf) {
    strike.did("drop all that " + (deaf ? "is sent to " + place : place + " sends"));
    for (String other : all) {
      if (!other.equals(place)) {
        strike.link(fault(Kind.CUT_ONE_WAY, deaf ? other : place, deaf ? place : other));
      }
    }
  }

  private static Fault.Builder fault(Kind kind, String a, String b) {
    return Fault.newBuilder().setKind(kind).setA(a).setB(b);
  }
}
