package io.orrery.replication.raft;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;

/**
 * Works out the latest time at which no other leader can have been elected: when the last append
 * that a majority answered was sent. Ratis's own read path skips this check once it has confirmed
 * the commit index, so a cut-off leader would go on serving.
 */
final class Confirmations {
  private final RaftPeerId self;
  private final Map<RaftPeerId, Long> recognisedAt = new HashMap<>();
  private long term;

  Confirmations(RaftPeerId self) {
    this.self = self;
  }

  synchronized void record(RaftPeerId follower, long ofTerm, long sentAt) {
    if (ofTerm > term) {
      term = ofTerm;
      recognisedAt.clear();
    }
    if (ofTerm == term) {
      recognisedAt.merge(follower, sentAt, Math::max);
    }
  }

  /** The caller must have been this term's leader at or after {@code now}. */
  synchronized long confirmedAt(long ofTerm, RaftConfiguration conf, long now) {
    return Math.min(
        byMajority(conf.getCurrentPeers(), ofTerm, now),
        byMajority(conf.getPreviousPeers(), ofTerm, now));
  }

  private long byMajority(Collection<RaftPeer> voters, long ofTerm, long now) {
    if (voters.isEmpty()) {
      return now;
    }
    long[] times = new long[voters.size()];
    int i = 0;
    for (RaftPeer voter : voters) {
      boolean own = voter.getId().equals(self);
      times[i++] = own ? now : ofTerm == term ? recognisedAt.getOrDefault(voter.getId(), 0L) : 0;
    }
    Arrays.sort(times);
    return times[(times.length - 1) / 2];
  }
}
