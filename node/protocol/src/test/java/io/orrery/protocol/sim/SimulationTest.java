package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.orrery.protocol.sim.Coverage.Path;
import org.junit.jupiter.api.Test;

/**
 * Runs random faults against the protocol, one run for each seed.
 *
 * <p>{@code -Dorrery.sim.seed} sets the first seed, {@code -Dorrery.sim.count} the number of runs,
 * and {@code -Dorrery.sim.trace=true} prints every message and step.
 */
class SimulationTest {
  private static final int DEFAULT_COUNT = 1_000;

  @Test
  void everyInvariantHoldsForEverySeed() {
    long first = Long.getLong("orrery.sim.seed", 1);
    int count = Integer.getInteger("orrery.sim.count", DEFAULT_COUNT);
    Coverage coverage = new Coverage();
    for (long seed = first; seed < first + count; seed++) {
      try {
        run(seed, coverage);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(failure(seed, e), e);
      }
    }
    System.out.println(count + " seeds from " + first + ": " + coverage);
    if (count >= DEFAULT_COUNT) {
      for (Path path : Path.values()) {
        assertThat(coverage.count(path)).as("%s", path).isGreaterThan(count / 100);
      }
    }
  }

  /** Strong was promised while a region's last verdicts were logged but not yet applied. */
  @Test
  void aRegionIsNotSettledBeforeItsLastVerdictIsApplied() {
    assertThatCode(() -> run(1405, new Coverage())).doesNotThrowAnyException();
  }

  @Test
  void aSeedReplaysExactly() {
    for (long seed = 1; seed <= 5; seed++) {
      Coverage first = new Coverage();
      Coverage second = new Coverage();
      assertThat(run(seed, first).eventCount()).isEqualTo(run(seed, second).eventCount());
      assertThat(first).hasToString(second.toString());
    }
  }

  static Scheduler run(long seed, Coverage coverage) {
    Scheduler scheduler = new Scheduler(seed);
    Cluster cluster = new Cluster(scheduler, Setup.random(scheduler), coverage);
    Workload workload = Workload.start(cluster);
    Nemesis nemesis = Nemesis.start(cluster);
    scheduler.runFor(10 * SECOND);
    nemesis.stop();
    cluster.network.heal();
    // Regions return, roll back and rejoin under load.
    scheduler.runFor(2 * SECOND);
    workload.stop();
    Recovery.demand(cluster);
    return scheduler;
  }

  private static String failure(long seed, Throwable cause) {
    return """
        Seed %d failed: %s
        Replay it with: mvn -q -Dquick -pl node/protocol -am test \
        -Dtest='SimulationTest#everyInvariant*' -Dorrery.sim.seed=%d -Dorrery.sim.count=1 \
        -Dorrery.sim.trace=true"""
        .formatted(seed, cause.getMessage(), seed);
  }
}
