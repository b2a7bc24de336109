package io.orrery.chaos.run;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.nemesis.Nemesis;
import io.orrery.chaos.nemesis.Strike;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Faults at given times, which may overlap. */
public record TimedSchedule(List<Cue> cues, Duration duration) implements Schedule {
  private static final int MAX_CUES = 100;

  /** A fault, and how long after the load starts it strikes. */
  public record Cue(Duration at, Strike.Order order) {}

  public TimedSchedule {
    checkArgument(cues.size() <= MAX_CUES, "there can be at most %s faults", MAX_CUES);
    checkArgument(
        duration.toSeconds() >= 1 && duration.toHours() < 24,
        "the duration must be at least 1s and under 24h");
    for (Cue cue : cues) {
      checkArgument(
          cue.at().plus(cue.order().length()).compareTo(duration) <= 0,
          "%s would end after the run's duration",
          cue.order().nemesis().name());
    }
  }

  @Override
  public List<Nemesis> nemeses() {
    return cues.stream().map(cue -> cue.order().nemesis()).distinct().toList();
  }

  @Override
  public void checkFits(Topology topology) {
    Schedule.super.checkFits(topology);
    List<String> places = new ArrayList<>(topology.regionNames());
    places.addAll(topology.nodes());
    for (Cue cue : cues) {
      String target = cue.order().target();
      checkArgument(
          target.isEmpty() || places.contains(target),
          "unknown target '%s'; choose from %s",
          target,
          String.join(", ", places));
    }
  }

  @Override
  public void play(Stage stage, Random random) throws IOException, InterruptedException {
    ScheduledExecutorService threads = Executors.newScheduledThreadPool(cues.size());
    try {
      List<Future<Boolean>> strikes = new ArrayList<>();
      for (Cue cue : cues) {
        Random choices = new Random(random.nextLong());
        strikes.add(
            threads.schedule(
                () -> stage.strike(cue.order(), choices), cue.at().toMillis(), MILLISECONDS));
      }
      Thread.sleep(duration.toMillis());
      for (Future<Boolean> strike : strikes) {
        strike.get();
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IllegalStateException("A nemesis failed: " + e.getCause(), e);
    } finally {
      threads.shutdownNow();
    }
  }
}
