package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.conflict;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.log.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RollbackTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aStoreEndsAsIfTheUndoneCommitsHadNeverBeenApplied(long seed) {
    RandomHistory history = new RandomHistory(seed);
    Random random = new Random(seed);
    try (TestStore replica = new TestStore(folder.resolve("rolled"));
        TestStore straight = new TestStore(folder.resolve("straight"))) {
      for (int entry = 0; entry < 100; entry++) {
        List<Step> steps = new ArrayList<>();
        for (int i = random.nextInt(5); i >= 0; i--) {
          boolean back = !history.commits().isEmpty() && random.nextInt(5) == 0;
          steps.add(back ? history.nextRollback() : history.nextCommit());
        }
        replica.apply(steps);
        assertThat(replica.items()).containsExactlyElementsOf(history.items().values());
        assertThat(replica.conflicts()).containsExactlyElementsOf(history.conflicts());
      }

      assertThat(replica.log()).isNotEmpty().isEqualTo(history.commits());
      assertThat(
              LongStream.rangeClosed(1, history.lastLsn())
                  .mapToObj(lsn -> replica.store.records().outcome(request(lsn), 0))
                  .filter(Objects::nonNull))
          .containsExactlyElementsOf(history.commits().stream().map(Commit::getOutcome).toList());
      history.commits().forEach(commit -> straight.apply(commit.toBuilder()));
      assertThat(replica.store.changeLog().bytes()).isEqualTo(straight.store.changeLog().bytes());
    }
  }

  @Test
  void undoingARepeatOfAConflictLeavesTheFirst() {
    try (TestStore replica = new TestStore(folder)) {
      replica.apply(replica.next().addConflicts(conflict(9)));
      replica.apply(replica.next().addConflicts(conflict(9)));
      long rewinds = replica.store.rewinds();

      replica.apply(step().setRollback(Rollback.newBuilder().setLsn(1)));

      assertThat(replica.conflicts()).containsExactly(conflict(9));
      assertThat(replica.store.rewinds()).isEven().isNotEqualTo(rewinds);
    }
  }
}
