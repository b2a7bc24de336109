package io.orrery.chaos.check;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a consistency level promises, with K and T for bounded staleness. */
public record Promise(ConsistencyLevel level, long maxStalenessOps, Duration maxStaleness) {
  /** What the level promises under a policy's K and T. */
  public static Promise of(ConsistencyLevel level, Policy policy) {
    return new Promise(
        level, policy.getMaxStalenessOps(), Duration.ofSeconds(policy.getMaxStalenessSeconds()));
  }

  /** Runs every checker that the level calls for and the history's operations allow. */
  public List<Finding> check(History history) {
    return checkers(history).stream().map(checker -> checker.check(history)).toList();
  }

  private List<Checker> checkers(History history) {
    if (has(history, Op.CLAIM)) {
      return List.of(
          new Reconciliation(level.getNumber() >= ConsistencyLevel.SESSION_VALUE).inEachPartition(),
          new WrittenValues().inEachPartition(),
          new Convergence());
    }
    List<Checker> checkers = new ArrayList<>();
    boolean bank = has(history, Op.TRANSFER);
    boolean feed = has(history, Op.CHANGES);
    if (bank) {
      checkers.add(new BankTotals());
    }
    if (feed) {
      checkers.add(new FeedOrder(level != ConsistencyLevel.STRONG));
    }
    if (!bank && !feed) {
      checkers.addAll(readCheckers(history));
    }
    checkers.add(new WrittenValues());
    checkers.add(new Durability(maxLostPerFailover()));
    checkers.replaceAll(Checker::inEachPartition);
    checkers.add(new Convergence());
    return checkers;
  }

  /** For the workloads that read items. */
  private List<Checker> readCheckers(History history) {
    boolean lists = has(history, Op.APPEND);
    List<Checker> checkers = new ArrayList<>();
    if (level == ConsistencyLevel.STRONG) {
      if (lists) {
        checkers.add(new StrictSerializability());
      } else if (!has(history, Op.READ_ALL)) {
        checkers.add(new Linearizability(null));
      }
      checkers.add(new Staleness(0, Duration.ZERO));
    }
    if (level == ConsistencyLevel.BOUNDED_STALENESS) {
      checkers.add(new Staleness(maxStalenessOps, maxStaleness));
    }
    // A bounded read in another region may trail the session's own write.
    if (level == ConsistencyLevel.STRONG || level == ConsistencyLevel.SESSION) {
      checkers.add(new SessionGuarantees());
    }
    if (level != ConsistencyLevel.EVENTUAL && has(history, Op.READ_ALL)) {
      checkers.add(new ConsistentPrefix());
    }
    if (lists) {
      checkers.add(new ListOrder());
    }
    return checkers;
  }

  private long maxLostPerFailover() {
    return switch (level) {
      case STRONG -> 0;
      case BOUNDED_STALENESS -> maxStalenessOps;
      default -> Long.MAX_VALUE;
    };
  }

  private static boolean has(History history, String function) {
    return history.ops().stream().anyMatch(op -> op.is(function));
  }
}
