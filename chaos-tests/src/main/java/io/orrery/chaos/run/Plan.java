package io.orrery.chaos.run;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.check.Promise;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.workload.Workload;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Everything that decides a run.
 *
 * @param promise what the history is held to
 * @param recovery how long a healed cluster may take to be whole again
 * @param seed decides the faults and each worker's choices, but not how threads interleave
 */
public record Plan(
    Topology topology,
    Traffic traffic,
    Schedule schedule,
    Promise promise,
    Duration recovery,
    long seed) {
  public static final Duration DEFAULT_RECOVERY = Duration.ofSeconds(60);

  /** The client that carries a workload. */
  public enum Client {
    ORRERY,
    /** The official Java SDK, in gateway mode. */
    SDK,
    /** The official Java SDK, in its default mode. */
    DIRECT
  }

  /**
   * The load.
   *
   * @param rate operations a second, as long as the cluster keeps up
   * @param partitions how many physical partitions the container has; each runs the workload
   */
  public record Traffic(Supplier<Workload> workload, Client client, int rate, int partitions) {
    public static final int DEFAULT_RATE = 500;
    public static final int DEFAULT_PARTITIONS = 2;

    public Traffic {
      checkArgument(rate >= 1 && rate <= 100_000, "the rate must be from 1 to 100000");
      checkArgument(partitions >= 1 && partitions <= 8, "there can be from 1 to 8 partitions");
    }
  }

  public Plan {
    schedule.checkFits(topology);
  }
}
