package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.conflict;
import static io.orrery.storage.TestStore.create;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DigestTest {
  @TempDir Path folder;

  @Test
  void isTheSameHoweverCommitsAreGroupedIntoEntries() {
    RandomHistory history = new RandomHistory(4);
    List<Step> steps = Stream.generate(history::nextCommit).limit(120).toList();

    Map<Long, ReplicaDigest> singly = digests(steps, 1);

    assertThat(Set.copyOf(singly.values())).hasSizeGreaterThan(10);
    assertThat(digests(steps, 7)).isEqualTo(singly);
    assertThat(digests(steps, steps.size())).isEqualTo(singly);
  }

  @Test
  void differsWhenAnItemOrAConflictDoes() {
    List<Commit.Builder> variants =
        List.of(
            commit(1, 0),
            commit(1, 0).addMutations(create("a", "1")),
            commit(1, 0).addMutations(create("a", "2")),
            commit(1, 0).addMutations(create("b", "1")),
            commit(1, 0).addMutations(create("a", "1")).addConflicts(conflict(1)));
    List<ReplicaDigest> digests = new ArrayList<>();
    for (Commit.Builder variant : variants) {
      try (TestStore replica = new TestStore(folder.resolve("variant" + digests.size()))) {
        replica.apply(variant);
        digests.add(replica.digest());
      }
    }

    assertThat(digests).extracting(ReplicaDigest::getDigest).doesNotHaveDuplicates();
    assertThat(digests).extracting(ReplicaDigest::getItems).containsExactly(0L, 1L, 1L, 1L, 1L);
  }

  /** Each is computed only after everything has been applied. */
  private Map<Long, ReplicaDigest> digests(List<Step> steps, int perEntry) {
    try (TestStore replica = new TestStore(folder.resolve("by" + perEntry))) {
      Lists.partition(steps, perEntry).forEach(replica::apply);
      return replica.digests.stream()
          .collect(Collectors.toMap(PendingDigest::lsn, PendingDigest::compute));
    }
  }
}
