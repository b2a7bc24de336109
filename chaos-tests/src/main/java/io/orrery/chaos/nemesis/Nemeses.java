package io.orrery.chaos.nemesis;

import io.orrery.chaos.nemesis.Nemesis.Needs;
import java.util.List;
import java.util.stream.Stream;

/** The nemeses, by name. */
public final class Nemeses {
  public static final Nemesis PLANNED_FAILOVER =
      new Nemesis("failover", Needs.TWO_REGIONS, RegionChanges::plannedFailover);
  public static final Nemesis FORCED_FAILOVER =
      new Nemesis("forced-failover", Needs.TWO_REGIONS, RegionChanges::forcedFailover);

  /** What "all" stands for. */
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
          PLANNED_FAILOVER,
          FORCED_FAILOVER,
          new Nemesis("membership", Needs.THREE_REGIONS, RegionChanges::removeAndAdd));

  private static final List<Nemesis> POWER =
      List.of(
          new Nemesis("power-loss", Needs.ONE_NODE, MachineFaults::cutPowerToOne),
          new Nemesis("power-loss-all", Needs.ONE_NODE, MachineFaults::cutPowerToAll));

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
  public static List<Nemesis> named(List<String> names) {
    return names.stream()
        .filter(name -> !name.equals("none"))
        .flatMap(name -> name.equals("all") ? WITHOUT_ROOT.stream() : Stream.of(named(name)))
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

  private static Stream<Nemesis> every() {
    return Stream.concat(WITHOUT_ROOT.stream(), POWER.stream());
  }
}
