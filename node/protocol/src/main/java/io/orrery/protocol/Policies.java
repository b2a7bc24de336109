package io.orrery.protocol;

import io.orrery.proto.api.ConfigureOrBuilder;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import java.util.concurrent.TimeUnit;

/** Compares and combines consistency and failover policies. */
public final class Policies {
  private Policies() {}

  public static boolean atLeast(ConsistencyLevel level, ConsistencyLevel floor) {
    return level.getNumber() >= floor.getNumber();
  }

  /** Strong and bounded staleness are the levels that rest on membership and leases. */
  public static boolean needsMembership(ConsistencyLevel level) {
    return atLeast(level, ConsistencyLevel.BOUNDED_STALENESS);
  }

  public static boolean automaticFailover(Policy policy) {
    return policy.getFailover() == FailoverMode.AUTOMATIC
        || (policy.getFailover() == FailoverMode.BY_LEVEL
            && policy.getLevel() == ConsistencyLevel.STRONG);
  }

  static long maxStalenessNanos(Policy policy) {
    return TimeUnit.SECONDS.toNanos(policy.getMaxStalenessSeconds());
  }

  /** A policy that keeps the promises of both. */
  static Policy both(Policy current, Policy next) {
    Policy.Builder both =
        next.toBuilder().setMultiWrite(current.getMultiWrite() && next.getMultiWrite());
    if (!atLeast(next.getLevel(), current.getLevel())) {
      both.setLevel(current.getLevel());
    }
    if (current.getLevel() == ConsistencyLevel.BOUNDED_STALENESS) {
      // K and T mean nothing at another level, where they may well be zero.
      Policy bounds = next.getLevel() == ConsistencyLevel.BOUNDED_STALENESS ? next : current;
      both.setMaxStalenessOps(Math.min(current.getMaxStalenessOps(), bounds.getMaxStalenessOps()))
          .setMaxStalenessSeconds(
              Math.min(current.getMaxStalenessSeconds(), bounds.getMaxStalenessSeconds()));
    }
    if (automaticFailover(current) && !automaticFailover(both.build())) {
      both.setFailover(FailoverMode.AUTOMATIC);
    }
    return both.build();
  }

  /** Takes the parts of a change that are present. */
  public static Policy changed(Policy current, ConfigureOrBuilder change) {
    Policy.Builder policy = current.toBuilder();
    if (change.hasLevel()) {
      policy.setLevelValue(change.getLevelValue());
    }
    if (change.hasMaxStalenessOps()) {
      policy.setMaxStalenessOps(change.getMaxStalenessOps());
    }
    if (change.hasMaxStalenessSeconds()) {
      policy.setMaxStalenessSeconds(change.getMaxStalenessSeconds());
    }
    if (change.hasFailover()) {
      policy.setFailoverValue(change.getFailoverValue());
    }
    if (change.hasMultiWrite()) {
      policy.setMultiWrite(change.getMultiWrite());
    }
    return policy.build();
  }
}
