package io.orrery.chaos.run;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.nemesis.Nemesis;
import io.orrery.chaos.nemesis.Strike;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * One fault at a time, in shuffled rounds, with a full recovery after each. It runs past its
 * duration if some nemesis has yet to take effect.
 */
public record RandomSchedule(List<Nemesis> nemeses, Duration duration) implements Schedule {
  private static final int ATTEMPTS = 3;
  private static final long MIN_FAULT_MILLIS = 1500;

  /** Past a lease and an election. Shorter faults meet those half done. */
  private static final long MAX_FAULT_MILLIS = 5000;

  private static final long CALM_MILLIS = 1000;

  public RandomSchedule {
    checkArgument(
        duration.toSeconds() >= 1 && duration.toHours() < 24,
        "the duration must be at least 1s and under 24h");
  }

  @Override
  public void play(Stage stage, Random random) throws IOException, InterruptedException {
    long end = System.nanoTime() + duration.toNanos();
    if (nemeses.isEmpty()) {
      Thread.sleep(duration.toMillis());
      return;
    }
    Set<Nemesis> unseen = new HashSet<>(nemeses);
    for (int round = 0; ; round++) {
      List<Nemesis> order = new ArrayList<>(nemeses);
      Collections.shuffle(order, random);
      for (Nemesis nemesis : order) {
        Duration length = Duration.ofMillis(random.nextLong(MIN_FAULT_MILLIS, MAX_FAULT_MILLIS));
        Random choices = new Random(random.nextLong());
        boolean overtime = System.nanoTime() - end > 0 || stage.isFull();
        if (overtime && (unseen.isEmpty() || round >= ATTEMPTS)) {
          return;
        }
        if (!overtime || unseen.contains(nemesis)) {
          Thread.sleep(CALM_MILLIS);
          if (stage.strike(new Strike.Order(nemesis, "", length), choices)) {
            unseen.remove(nemesis);
          }
          if (!stage.recover()) {
            return;
          }
        }
      }
    }
  }
}
