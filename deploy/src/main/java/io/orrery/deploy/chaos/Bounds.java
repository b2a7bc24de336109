package io.orrery.deploy.chaos;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.workload.Workloads;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import io.orrery.protocol.Policies;
import picocli.CommandLine.Option;

/** K and T, which are small by default so that a short run reaches them. */
final class Bounds {
  @Option(
      names = "--max-staleness-ops",
      paramLabel = "K",
      description = "K of BoundedStaleness (default: ${DEFAULT-VALUE}).")
  long ops = 50;

  @Option(
      names = "--max-staleness-seconds",
      paramLabel = "T",
      description = "T of BoundedStaleness (default: ${DEFAULT-VALUE}).")
  int seconds = 1;

  Policy policy(ConsistencyLevel level, FailoverMode failover, String workload) {
    boolean multiWrite = workload.equals(Workloads.MULTI_WRITE);
    checkArgument(
        !multiWrite || !Policies.needsMembership(level),
        "the workload multi-write needs Session consistency or a weaker level");
    return policy(level, failover).toBuilder().setMultiWrite(multiWrite).build();
  }

  Policy policy(ConsistencyLevel level, FailoverMode failover) {
    checkArgument(ops >= 1 && seconds >= 1, "K and T must be at least 1");
    return Policy.newBuilder()
        .setLevel(level)
        .setMaxStalenessOps(ops)
        .setMaxStalenessSeconds(seconds)
        .setFailover(failover)
        .build();
  }
}
