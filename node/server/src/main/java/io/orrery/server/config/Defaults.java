package io.orrery.server.config;

import com.sun.management.OperatingSystemMXBean;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import java.lang.management.ManagementFactory;

/** What a cluster has unless it is told otherwise. */
public final class Defaults {
  public static final Policy POLICY =
      Policy.newBuilder()
          .setLevel(ConsistencyLevel.SESSION)
          .setMaxStalenessOps(1000)
          .setMaxStalenessSeconds(5)
          .build();

  /** The place that a witness is in. */
  public static final String WITNESS_REGION = "witness";

  /** The least memory that RocksDB's cache and write buffers may be given. */
  public static final long MIN_MEMORY_BYTES = 16L << 20;

  private Defaults() {}

  /** A fifth of the machine's memory, or of the container's limit. The heap may take two more. */
  public static long memoryBytes() {
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Math.max(MIN_MEMORY_BYTES, total / 5);
  }
}
