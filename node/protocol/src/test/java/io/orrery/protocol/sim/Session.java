package io.orrery.protocol.sim;

import static io.orrery.protocol.sim.Invariant.SESSIONS_ARE_LOST_ONLY_WITH_THEIR_WRITE;
import static io.orrery.protocol.sim.Invariant.SESSIONS_INCLUDE_THEIR_TOKEN;

import io.orrery.protocol.sim.Coverage.Path;

/** One client's session with one partition. */
final class Session {
  final int partition;

  private final Coverage coverage;
  private final Entry none;
  private Entry token;

  Session(Cluster cluster, int partition) {
    this.partition = partition;
    coverage = cluster.coverage;
    none = cluster.tree(partition).emptyStore().head();
    token = none;
  }

  Entry token() {
    return token;
  }

  /** A request that carried a token was answered from a log. */
  void onServed(Entry sent, Entry log) {
    SESSIONS_INCLUDE_THEIR_TOKEN.require(log.holds(sent), () -> log + " lacks the token " + sent);
    if (log.lsn() > token.lsn()) {
      token = log;
    }
  }

  /** A writer with this log said that the token names a lost write. */
  void onLost(Entry sent, Entry log) {
    SESSIONS_ARE_LOST_ONLY_WITH_THEIR_WRITE.require(
        log.epoch() > sent.epoch() && !log.holds(sent), () -> log + " calls " + sent + " lost");
    coverage.hit(Path.SESSION_LOST);
    token = none;
  }
}
