package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.conflict;
import static io.orrery.storage.TestStore.create;
import static io.orrery.storage.TestStore.mutation;
import static io.orrery.storage.TestStore.outcome;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.Mutation;
import io.orrery.protocol.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeLogTest {
  @TempDir Path folder;

  @Test
  void isTrimmedBySizeAsFarAsTheLimitAllows() {
    try (TestStore replica = new TestStore(folder)) {
      ChangeLog log = replica.store.changeLog();
      replica.fill(100, 1000);

      assertThat(log.trimPoint(Long.MAX_VALUE, log.bytes(), 0)).isZero();
      assertThat(log.trimPoint(40, 10_000, 0)).isEqualTo(40);
      assertThat(log.trimPoint(Long.MAX_VALUE, 10_000, 0)).isEqualTo(90);

      replica.apply(step().setTrimThrough(90));
      assertThat(log.bytes()).isBetween(10_000L, 11_000L);
      assertThat(log.firstCommitsAfter(89, 1)).isEmpty();
      assertThat(log.firstCommitsAfter(90, 1)).extracting(Commit::getLsn).containsExactly(91L);
      assertThat(log.lastCommitsAfter(0, Integer.MAX_VALUE)).hasSize(10).isEqualTo(replica.log());
      assertThat(replica.items()).hasSize(100);
    }
  }

  @Test
  void isTrimmedByAgeAcrossAGapInLsnsAndAClockThatWentBack() {
    long promoted = 2L << 40;
    try (TestStore replica = new TestStore(folder)) {
      ChangeLog log = replica.store.changeLog();
      replica.apply(commit(1, 0));
      replica.apply(commit(2, 1).setTimestampMillis(1000));
      replica.apply(commit(promoted, 2).setTimestampMillis(3000));
      replica.apply(replica.next().setTimestampMillis(500));
      replica.apply(replica.next().setTimestampMillis(4000));

      assertThat(log.trimPoint(Long.MAX_VALUE, 1 << 20, 1000)).isZero();
      assertThat(log.trimPoint(Long.MAX_VALUE, 1 << 20, 3000)).isEqualTo(2);
      assertThat(log.trimPoint(Long.MAX_VALUE, 1 << 20, 3001)).isEqualTo(promoted + 1);
    }
  }

  @Test
  void givesBackTheDiskSpaceOfWhatIsTrimmed() throws IOException {
    String body = "x".repeat(100_000);
    try (TestStore replica = new TestStore(folder.resolve("data"))) {
      replica.apply(replica.next().addMutations(create("a", body)));
      for (int flush = 0; flush < 6; flush++) {
        for (int i = 0; i < 5; i++) {
          replica.apply(replica.next().addMutations(mutation(Mutation.Kind.REPLACE, "a", body)));
        }
        replica.flush();
      }
      assertThat(tableBytes(replica)).isGreaterThan(6_000_000);

      replica.apply(step().setTrimThrough(replica.state().getLsn() - 1));
      replica.flush();

      await().untilAsserted(() -> assertThat(tableBytes(replica)).isLessThan(2_000_000));
      assertThat(replica.log()).hasSize(1);
    }
  }

  @Test
  void aWholeCopyReplacesEverythingWithTheSourceAsItWasWhenOpened() {
    try (TestStore source = new TestStore(folder.resolve("source"));
        TestStore target = new TestStore(folder.resolve("target"))) {
      source.fill(50, 1000);
      source.apply(
          source.next().addConflicts(conflict(1)).setRequest(request(1)).setOutcome(outcome(51)));
      ReplicaDigest expected = source.digest();
      target.fill(70, 10);
      target.apply(
          target.next().addConflicts(conflict(2)).setRequest(request(2)).setOutcome(outcome(71)));

      try (Ledger.Copy copy = source.store.changeLog().openCopy()) {
        source.fill(5, 10);
        CopyChunk.Builder chunk = CopyChunk.newBuilder().setId(7);
        while (chunk.addAllRecords(copy.next(8000)).getRecordsCount() > 0) {
          target.apply(step().setCopy(chunk));
          assertThat(target.state().getCopyId()).isEqualTo(7);
          chunk.clearRecords().setIndex(chunk.getIndex() + 1);
        }
        assertThat(chunk.getIndex()).isGreaterThan(5);
        target.apply(step().setCopy(chunk.setState(copy.state())));
      }

      assertThat(target.state().getCopyId()).isZero();
      assertThat(target.state().getLsn()).isEqualTo(52);
      assertThat(target.log()).isEmpty();
      assertThat(target.store.changeLog().bytes()).isZero();
      assertThat(target.store.records().outcome(request(1), 0)).isEqualTo(outcome(51));
      assertThat(target.store.records().outcome(request(2), 0)).isNull();
      assertThat(target.digest()).isEqualTo(expected);
    }
  }

  private static long tableBytes(TestStore replica) throws IOException {
    return MoreFiles.listFiles(replica.folder).stream()
        .filter(file -> file.toString().endsWith(".sst"))
        .mapToLong(file -> file.toFile().length())
        .sum();
  }
}
