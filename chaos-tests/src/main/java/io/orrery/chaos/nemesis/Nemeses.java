package io.orrery.chaos.nemesis;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.nemesis.Nemesis.Needs;
import java.util.List;
import java.util.stream.Stream;

/** The nemeses, by name. */
public final class Nemeses {
  public static final Nemesis PLANNED_FAILOVER =
      new Nemesis("failover", Needs.TWO_REGIONS, RegionChanges::plannedFailover);
  public static final Nemesis FORCED_FAILOVER =
      new Nemesis("forced-failover", Needs.TWO_REGIONS, RegionChanges::forcedFailover);

  /** What "all" stands for, along with disconnect where nodes are containers. */
  private static final List<Nemesis> WITHOUT_ROOT =
      List.of(
          new Nemesis("kill", Needs.ONE_NODE, MachineFaults::kill),
          new Nemesis("pause", Needs.ONE_NODE, MachineFaults::pause),
          new Nemesis("wipe", Needs.THREE_NODES, MachineFaults::wipe),
          new Nemesis("clock-skew", Needs.ONE_NODE, MachineFaults::skewClocks),
          new Nemesis("partition-node", Needs.THREE_NODES, LinkFaults::isolateNode),
          new Nemesis("partition-region", Needs.TWO_REGIONS, LinkFaults::isolateRegion),
          new Nemesis("outage", Needs.TWO_REGIONS, LinkFaults::outage),
          new Nemesis("one-way", Needs.TWO_REGIONS, LinkFaults::oneWay),
          new Nemesis("bridge", Needs.THREE_REGIONS, LinkFaults::bridge),
          new Nemesis("delay", Needs.TWO_REGIONS, LinkFaults::delay),
          new Nemesis("split", Needs.ONE_NODE, Reshaping::split),
          PLANNED_FAILOVER,
          FORCED_FAILOVER,
          new Nemesis("membership", Needs.THREE_REGIONS, RegionChanges::removeAndAdd));

  private static final List<Nemesis> POWER =
      List.of(
          new Nemesis("power-loss", Needs.ONE_NODE, MachineFaults::cutPowerToOne),
          new Nemesis("power-loss-all", Needs.ONE_NODE, MachineFaults::cutPowerToAll));

  private static final List<Nemesis> BY_NAME_ONLY =
      List.of(
          new Nemesis(
              "split-kill",
              Needs.ONE_NODE,
              strike -> Reshaping.splitDuring(strike, MachineFaults::kill)),
          new Nemesis(
              "split-outage",
              Needs.TWO_REGIONS,
              strike -> Reshaping.splitDuring(strike, LinkFaults::outage)),
          new Nemesis("rebalance", Needs.FOUR_NODES, Reshaping::drain));

  private static final Nemesis DISCONNECT =
      new Nemesis("disconnect", Needs.ONE_NODE, MachineFaults::disconnect);

  private Nemeses() {}

  public static List<String> names() {
    return every().map(Nemesis::name).toList();
  }

  public static Nemesis named(String name) {
    return every()
        .filter(nemesis -> nemesis.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "unknown nemesis '" + name + "'; choose from " + String.join(", ", names())));
  }

  /** Also understands "all" and "none". */
  public static List<Nemesis> named(List<String> names, boolean containers) {
    List<Nemesis> all =
        Stream.concat(WITHOUT_ROOT.stream(), Stream.of(DISCONNECT).filter(one -> containers))
            .toList();
    return names.stream()
        .filter(name -> !name.equals("none"))
        .flatMap(name -> name.equals("all") ? all.stream() : Stream.of(named(name)))
        .distinct()
        .toList();
  }

  /** Whether any aims at nodes, and so is best tried on a region that has several. */
  public static boolean strikeNodes(List<Nemesis> nemeses) {
    return nemeses.stream()
        .anyMatch(one -> one.needs() == Needs.ONE_NODE || one.needs() == Needs.THREE_NODES);
  }

  /** Whether nodes need disks that can lose power. */
  public static boolean needLoopDisks(List<Nemesis> nemeses) {
    return nemeses.stream().anyMatch(POWER::contains);
  }

  /** Throws unless each can be played where the nodes are containers, or where they are not. */
  public static void checkPossible(List<Nemesis> nemeses, boolean containers) {
    checkArgument(containers || !nemeses.contains(DISCONNECT), "disconnect needs --compose");
    checkArgument(
        !containers || !needLoopDisks(nemeses), "power loss cannot be used with --compose");
  }

  private static Stream<Nemesis> every() {
    return Stream.of(WITHOUT_ROOT, BY_NAME_ONLY, List.of(DISCONNECT), POWER).flatMap(List::stream);
  }
}
