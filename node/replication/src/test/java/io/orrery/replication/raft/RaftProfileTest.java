package io.orrery.replication.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.junit.jupiter.api.Test;

/** Reads the settings back as Ratis does, where its defaults would do harm. */
class RaftProfileTest {
  private final RaftProperties properties =
      new RaftProfile(1500, RaftProfile.MAX_ENTRY_BYTES, 1 << 20, true).properties(Path.of("raft"));

  @Test
  void aLongPauseNeitherClosesTheServerNorKeepsItOutOfElections() {
    assertThat(RaftServerConfigKeys.closeThreshold(properties).toLong(TimeUnit.DAYS))
        .isGreaterThan(365);
    assertThat(LeaderElection.leaderStepDownWaitTime(properties))
        .isLessThanOrEqualTo(RaftServerConfigKeys.Rpc.timeoutMax(properties));
  }

  @Test
  void anEntryCountsOnlyOnceItsFlushHasSucceeded() {
    assertThat(RaftServerConfigKeys.Log.asyncFlushEnabled(properties)).isFalse();
    assertThat(RaftServerConfigKeys.Log.unsafeFlushEnabled(properties)).isFalse();
  }

  @Test
  void theDirectBufferOfEachReplicaIsLittleMoreThanOneEntry() {
    assertThat(RaftServerConfigKeys.Log.writeBufferSize(properties).getSizeInt())
        .isBetween(RaftProfile.MAX_ENTRY_BYTES, RaftProfile.MAX_ENTRY_BYTES + (64 << 10));
  }
}
