package io.orrery.chaos.experiment;

import static io.orrery.chaos.experiment.Results.figure;

import io.orrery.chaos.check.Promise;
import io.orrery.chaos.check.Verdict;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.cluster.Venue;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.nemesis.Nemeses;
import io.orrery.chaos.nemesis.Nemesis;
import io.orrery.chaos.nemesis.Strike;
import io.orrery.chaos.report.Chart;
import io.orrery.chaos.report.RunReport;
import io.orrery.chaos.run.ChaosRun;
import io.orrery.chaos.run.OutputFolder;
import io.orrery.chaos.run.Plan;
import io.orrery.chaos.run.Schedule;
import io.orrery.chaos.run.Stage;
import io.orrery.chaos.workload.Workloads;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/**
 * How long writes stop, and how many are lost, when the write region goes dark and another takes
 * over by itself, and again on the planned way back. Each level is one checked chaos run.
 */
public record FailoverExperiment(Topology topology, List<ConsistencyLevel> levels, int rate) {
  private static final Nemesis OUTAGE = Nemeses.named("outage");
  private static final Duration CALM = Duration.ofSeconds(3);
  private static final Duration DARK = Duration.ofSeconds(7);
  private static final long BUCKET_NANOS = 250_000_000;

  /** The outage, the recovery, and the planned failover back. */
  private record ThereAndBack(String region) implements Schedule {
    @Override
    public List<Nemesis> nemeses() {
      return List.of(OUTAGE, Nemeses.PLANNED_FAILOVER);
    }

    @Override
    public void play(Stage stage, Random random) throws IOException, InterruptedException {
      Thread.sleep(CALM.toMillis());
      stage.strike(new Strike.Order(OUTAGE, region, DARK), random);
      if (stage.recover()) {
        stage.strike(new Strike.Order(Nemeses.PLANNED_FAILOVER, region, CALM), random);
      }
    }
  }

  public Results run(Venue venue, Path folder, String command, Consumer<String> progress)
      throws IOException, InterruptedException {
    OutputFolder.claim(folder);
    Map<String, Chart> charts = new LinkedHashMap<>();
    charts.put("outage", new Chart("Writes a second", "seconds from 1 s before the outage"));
    charts.put("planned", new Chart("Writes a second", "seconds from 1 s before the failback"));
    List<List<String>> rows = new ArrayList<>();
    for (ConsistencyLevel level : levels) {
      String name = Results.name(level);
      RunReport report =
          new ChaosRun(
                  plan(level),
                  venue,
                  folder.resolve(name),
                  line -> progress.accept(name + " " + line))
              .run("failover under " + name, command);
      History history = report.history();
      List<Op> faults = history.where(op -> op.process() == Op.NEMESIS);
      List<Op> writes = history.where(op -> op.isWrite() && op.ok());
      List<String> row = new ArrayList<>(List.of(name, "", "", "", ""));
      List<Chart> plots = List.copyOf(charts.values());
      for (int index = 0; index < faults.size(); index++) {
        row.set(1 + index, figure(longestSilence(writes, faults.get(index)) / 1e6));
        plot(plots.get(index), name, writes, faults.get(index));
      }
      row.set(3, Integer.toString(writes.size()));
      row.set(4, Long.toString(lost(history, writes)));
      row.add(Verdict.of(report.findings()).word());
      rows.add(row);
    }
    List<String> header =
        List.of(
            "level",
            "outage: no writes for ms",
            "planned: no writes for ms",
            "writes acknowledged",
            "writes lost",
            "verdict");
    return new Results("Failover at each level", header, rows, charts);
  }

  private Plan plan(ConsistencyLevel level) {
    Policy policy =
        topology.policy().toBuilder().setLevel(level).setFailover(FailoverMode.AUTOMATIC).build();
    return new Plan(
        new Topology(topology.regions(), policy, topology.wan()),
        new Plan.Traffic(Workloads.named("set"), Plan.Client.ORRERY, rate, 1),
        new ThereAndBack(topology.regionNames().get(0)),
        Promise.of(level, policy),
        Plan.DEFAULT_RECOVERY,
        1);
  }

  /** The longest time in the fault during which no write was acknowledged. */
  static long longestSilence(List<Op> writes, Op fault) {
    long longest = 0;
    long last = fault.start();
    for (long end : writes.stream().mapToLong(Op::end).sorted().toArray()) {
      if (end > fault.start() && last < fault.end()) {
        longest = Math.max(longest, end - last);
        last = end;
      }
    }
    return Math.max(longest, fault.end() - last);
  }

  /** The acknowledged writes that the final state lacks. */
  static long lost(History history, List<Op> writes) {
    Set<Object> kept = new HashSet<>();
    for (Op read : history.where(op -> op.is(Op.FINAL_READ))) {
      if (read.result() instanceof Map<?, ?> items) {
        kept.addAll(items.values());
      }
    }
    return writes.stream().filter(write -> !kept.contains(write.written())).count();
  }

  private static void plot(Chart chart, String line, List<Op> writes, Op fault) {
    long from = fault.start() - 1_000_000_000;
    for (long at = from; at + BUCKET_NANOS <= fault.end(); at += BUCKET_NANOS) {
      long start = at;
      long count =
          writes.stream()
              .filter(op -> op.end() >= start && op.end() < start + BUCKET_NANOS)
              .count();
      chart.add(line, (at - from + BUCKET_NANOS / 2.0) / 1e9, count * 1e9 / BUCKET_NANOS);
    }
  }
}
