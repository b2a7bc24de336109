package io.orrery.chaos.run;

import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Patience;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.nemesis.Nemeses;
import io.orrery.chaos.nemesis.Nemesis;
import io.orrery.chaos.nemesis.Strike;
import io.orrery.chaos.report.RunReport.LagSample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The cluster under load, as a {@link Schedule} sees it. It records faults and recoveries. */
public final class Stage implements AutoCloseable {
  private final Cluster cluster;
  private final Operator operator;
  private final Recorder recorder;
  private final Monitor monitor;
  private final Duration recovery;
  private final Consumer<String> progress;
  private final Set<Nemesis> struckSinceWhole = ConcurrentHashMap.newKeySet();
  private long lastWhole;
  private boolean stuck;

  Stage(
      Cluster cluster,
      Operator operator,
      Recorder recorder,
      Duration recovery,
      Consumer<String> progress) {
    this.cluster = cluster;
    this.operator = operator;
    this.recorder = recorder;
    this.recovery = recovery;
    this.progress = progress;
    this.monitor = new Monitor(operator, recorder);
  }

  /** Injects a fault, holds it and repairs it. Returns whether it was seen to take effect. */
  public boolean strike(Strike.Order order, Random random)
      throws IOException, InterruptedException {
    struckSinceWhole.add(order.nemesis());
    Op fault = new Strike(order, cluster, operator, monitor.latest(), random).play(recorder);
    recorder.add(fault);
    say(
        fault.start(),
        fault.function() + ": " + fault.argument() + " (effect: " + fault.note() + ")");
    return fault.ok();
  }

  /** Waits until the cluster is whole again. Returns false if it missed the deadline. */
  public boolean recover() throws InterruptedException {
    if (stuck) {
      return false;
    }
    long start = recorder.now();
    Optional<String> problem =
        Patience.await(
            recovery,
            () -> cluster.crashes().isEmpty() ? operator.shortfall() : Optional.<String>empty());
    if (problem.isEmpty()) {
      problem = cluster.crashes().stream().findFirst();
    }
    recorder.observed(Op.RECOVER, start, null, problem.orElse(""));
    noteFailovers();
    stuck = problem.isPresent();
    String took = String.format(Locale.ROOT, "%.1f s", (recorder.now() - start) / 1e9);
    say(start, problem.map(why -> "not recovered: " + why).orElse("recovered in " + took));
    return !stuck;
  }

  /** Whether the history has reached its limit, so that the load has stopped. */
  public boolean isFull() {
    return recorder.isFull();
  }

  List<LagSample> lags() {
    return monitor.lags();
  }

  /** Only a failover that was forced, or that the policy allows, excuses a lost write. */
  private void noteFailovers() {
    monitor.poll();
    boolean onlyPlanned = struckSinceWhole.equals(Set.of(Nemeses.PLANNED_FAILOVER));
    boolean mayLose =
        struckSinceWhole.contains(Nemeses.FORCED_FAILOVER)
            || (cluster.topology().failsOverByItself() && !onlyPlanned);
    long now = recorder.now();
    for (Monitor.Promotion promotion : monitor.takePromotions()) {
      say(promotion.time(), promotion.region() + " became the write region");
      if (mayLose) {
        recorder.add(
            new Op(
                Op.TESTER,
                Op.UNPLANNED_FAILOVER,
                "",
                "",
                null,
                Outcome.OK,
                null,
                lastWhole,
                now,
                promotion.region(),
                ""));
      }
    }
    struckSinceWhole.clear();
    lastWhole = now;
  }

  private void say(long time, String event) {
    progress.accept(String.format(Locale.ROOT, "%6.1f s  %s", time / 1e9, event));
  }

  @Override
  public void close() {
    monitor.close();
  }
}
