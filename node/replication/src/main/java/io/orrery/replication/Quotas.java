package io.orrery.replication;

/**
 * What partitions are held to. Every node must have the same.
 *
 * @param throttles whether a request past the provisioned throughput is refused
 * @param partitionBytes the size at which a physical partition splits
 * @param keyBytes the size past which a logical partition refuses to grow
 */
public record Quotas(boolean throttles, long partitionBytes, long keyBytes) {
  public static final Quotas DEFAULT = new Quotas(true, 50L << 30, 20L << 30);
}
