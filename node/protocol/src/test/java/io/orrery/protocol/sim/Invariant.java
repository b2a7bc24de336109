package io.orrery.protocol.sim;

import java.util.function.Supplier;

/** What must hold in every run. Each is checked at every step that could break it. */
enum Invariant {
  /** What was acknowledged or read under Strong stays in the log. */
  STRONG_LOSES_NOTHING,
  /** Any member can be promoted or read from, so each holds every write that Strong promised. */
  MEMBERS_HOLD_STRONG_WRITES,
  STRONG_READS_ARE_LINEARIZABLE,
  BOUNDED_READS_ARE_LINEARIZABLE_IN_THE_WRITE_REGION,
  BOUNDED_READS_ARE_WITHIN_K_AND_T,
  BOUNDED_LOSS_IS_WITHIN_K_AND_T,
  SESSIONS_INCLUDE_THEIR_TOKEN,
  SESSIONS_ARE_LOST_ONLY_WITH_THEIR_WRITE,
  REPLICAS_ARE_PREFIXES_OF_A_WRITERS_LOG,
  HALF_COPIED_REPLICAS_SERVE_NOTHING,
  FENCED_REPLICAS_REFUSE_OLDER_EPOCHS,
  AN_LSN_NAMES_ONE_COMMIT,
  LSNS_NEVER_FALL,
  REQUESTS_APPLY_ONCE,
  WRITES_ARE_EVALUATED_ON_THE_WHOLE_LOG,
  ONLY_LOST_WRITES_BECOME_CONFLICTS,
  NO_MESSAGE_STORM,
  TENTATIVE_WRITES_ARE_DECIDED_ONCE_AND_IN_ORDER,
  /** A hub commits and copies nothing else while it has any of its own. */
  TENTATIVE_WRITES_STAY_OUT_OF_THE_LOG,
  STRONG_READS_SEE_NO_TENTATIVE_WRITE,
  /** After healing, by a deadline: every region is a member with the same log, and writes work. */
  HALVES_START_FROM_THE_WHOLE_LOG,
  THE_CLUSTER_RECOVERS,
  ACKNOWLEDGED_WRITES_ARE_IN_THE_LOG_OR_THE_CONFLICTS_FEED;

  void require(boolean holds, Supplier<String> detail) {
    if (!holds) {
      throw new AssertionError(this + ": " + detail.get());
    }
  }
}
