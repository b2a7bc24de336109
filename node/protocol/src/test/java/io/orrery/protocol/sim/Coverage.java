package io.orrery.protocol.sim;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Counts the paths that runs took: a run in which nothing happens breaks no invariant. */
final class Coverage {
  enum Path {
    STRONG_WRITE,
    BOUNDED_WRITE,
    WEAKER_WRITE,
    THROTTLED_WRITE,
    REFUSAL,
    REPLAYED_ANSWER,
    REPLAYED_ACROSS_FAILOVER,
    STRONG_READ_IN_WRITE_REGION,
    STRONG_READ_ELSEWHERE,
    BOUNDED_READ_IN_WRITE_REGION,
    BOUNDED_READ_ELSEWHERE,
    STALE_BOUNDED_READ,
    READ_BY_BARRIER,
    SESSION_READ,
    SESSION_LOST,
    PLANNED_FAILOVER,
    AUTOMATIC_FAILOVER,
    FORCED_FAILOVER,
    NON_MEMBER_FORCED,
    ADOPTED_FROM_SURVIVOR,
    BOUNDED_WRITE_LOST,
    WRITE_IN_CONFLICTS_FEED,
    ROLLBACK,
    TRIM,
    COPY,
    EVICTION,
    ADMISSION,
    POLICY_CHANGE,
    REGION_ADDED,
    REGION_REMOVED,
    DISKS_LOST,
    SPLIT,
    SPLIT_CALLED_OFF,
    TENTATIVE_WRITE,
    TENTATIVE_WRITE_AT_HUB,
    TENTATIVE_READ_ELSEWHERE,
    VERDICT,
    VERDICT_UNDONE,
    DEPOSED_RAFT_LEADER_LINGERED,
    DEPOSED_CONTROL_LEADER_GRANTED
  }

  private final long[] counts = new long[Path.values().length];

  void hit(Path path) {
    counts[path.ordinal()]++;
  }

  long count(Path path) {
    return counts[path.ordinal()];
  }

  @Override
  public String toString() {
    return Arrays.stream(Path.values())
        .map(path -> path + "=" + count(path))
        .collect(Collectors.joining(", "));
  }
}
