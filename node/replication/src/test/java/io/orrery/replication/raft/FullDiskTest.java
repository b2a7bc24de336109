package io.orrery.replication.raft;

import static io.orrery.replication.raft.TestGroup.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.replication.Monotonic;
import io.orrery.replication.raft.TestGroup.Member;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullDiskTest {
  @TempDir Path folder;

  @Test
  void aLeaderHandsOverToTheFollowerWithRoom() throws IOException {
    try (TestGroup group = new TestGroup(folder, 3)) {
      Member leader = group.leader();
      List<Member> followers = group.followers();

      followers.get(0).host.setDiskFull(true);
      leader.host.setDiskFull(true);

      soon().until(() -> followers.get(1).raft.leadingTerm() != 0);
      soon().until(() -> !followers.get(1).raft.hasRoom());
      leader.host.setDiskFull(false);
      followers.get(1).propose("a").join();
      assertThat(followers.get(0).applied).isEmpty();
      assertThat(followers.get(0).raft.caughtUp()).isFalse();
    }
  }

  @Test
  void aGroupWithNoRoomAnywhereKeepsAConfirmedLeaderAndCommitsOnceThereIs() throws IOException {
    try (TestGroup group = new TestGroup(folder, 3)) {
      Member leader = group.leader();
      long term = leader.raft.leadingTerm();
      group.members.forEach(member -> member.host.setDiskFull(true));

      CompletableFuture<Void> underWay = leader.propose("a");

      long severalTimeoutsOn = Monotonic.now() + TimeUnit.SECONDS.toNanos(2);
      soon().until(() -> leader.raft.confirmedAt(term) > severalTimeoutsOn);
      assertThat(underWay).isNotDone();
      group.members.forEach(member -> member.host.setDiskFull(false));
      group.awaitApplied("a");
    }
  }
}
