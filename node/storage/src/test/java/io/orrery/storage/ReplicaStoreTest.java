package io.orrery.storage;

import static io.orrery.storage.TestStore.create;
import static io.orrery.storage.TestStore.outcome;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredState;
import io.orrery.protocol.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyDescriptor;

class ReplicaStoreTest {
  @TempDir Path folder;

  @Test
  void reopensAtItsLastFlushWithItemsAndLogAgreeing() throws IOException {
    StoredState flushed;
    try (TestStore replica = new TestStore(folder.resolve("data"))) {
      replica.fill(10, 100);
      replica.flush();
      flushed = replica.store.applied();
      replica.fill(5, 100);
    }

    try (TestStore reopened = new TestStore(folder.resolve("data"))) {
      assertThat(reopened.store.applied()).isEqualTo(flushed);
      assertThat(reopened.items()).hasSize(10);
      assertThat(reopened.log()).hasSize(10);
      reopened.fill(5, 100);
      assertThat(reopened.items()).hasSize(15);
    }
  }

  @Test
  void aReadFromMemoryNeverTakesAnItemOnDiskForMissing() throws IOException {
    ByteString id = ByteString.copyFromUtf8("item1");
    try (TestStore replica = new TestStore(folder.resolve("data"))) {
      replica.fill(10, 10_000);
      replica.flush();
      Records records = replica.store.records();

      assertFails(StorageException.Kind.NOT_CACHED, () -> records.cachedItem(TestStore.EPK, id));
      Item fromDisk = replica.item("item1");
      assertThat(records.cachedItem(TestStore.EPK, id)).isNotNull().isEqualTo(fromDisk);
    }
  }

  @Test
  void aProposalEvaluatedOnAnotherStateChangesNothing() {
    try (TestStore replica = new TestStore(folder)) {
      Proposal.Builder overtaken = replica.proposal().setId(1);
      replica.fill(1, 10);
      assertRejected(replica, overtaken.addSteps(creation(replica)));
    }
  }

  @Test
  void aProposalWithAStepFromAFencedSenderChangesNothing() {
    try (TestStore replica = new TestStore(folder)) {
      replica.apply(step().setSenderEpoch(2));
      assertRejected(replica, replica.proposal().addSteps(creation(replica)));
      assertRejected(
          replica,
          replica
              .proposal()
              .addSteps(creation(replica).setSenderEpoch(3))
              .addSteps(step().setSenderEpoch(2)));

      // It is the sender's epoch that counts, not the commit's.
      replica.apply(creation(replica).setSenderEpoch(2));
      assertThat(replica.item("new")).isNotNull();
    }
  }

  @Test
  void outcomesAreKeptForTwoGenerations() {
    try (TestStore replica = new TestStore(folder)) {
      Records records = replica.store.records();
      for (int generation = 0; generation < 3; generation++) {
        replica.apply(
            replica
                .next()
                .setGeneration(generation)
                .setRequest(request(generation))
                .setOutcome(outcome(generation)));
      }

      assertThat(records.outcome(request(2), 2)).isEqualTo(outcome(2));
      assertThat(records.outcome(request(1), 2)).isEqualTo(outcome(1));
      assertThat(records.outcome(request(0), 0)).as("deleted, not just out of sight").isNull();
    }
  }

  @Test
  void aCheckpointTakenWhileApplyingHoldsExactlyTheStateThatItNames() {
    try (TestStore replica = new TestStore(folder.resolve("data"))) {
      for (int round = 0; round < 3; round++) {
        Path target = folder.resolve("checkpoint" + round);
        replica.fill(1, 10);
        long atLeast = replica.state().getLsn();
        CompletableFuture<StoredState> taken =
            CompletableFuture.supplyAsync(() -> replica.store.checkpoint(target));
        while (!taken.isDone()) {
          replica.fill(1, 10);
        }

        try (TestStore copy = new TestStore(target)) {
          long lsn = copy.state().getLsn();
          assertThat(copy.store.applied()).isEqualTo(taken.join());
          assertThat(lsn).isGreaterThanOrEqualTo(atLeast);
          assertThat(copy.log()).hasSize((int) lsn);
          assertThat(copy.digest().getItems()).isEqualTo(lsn);
        }
      }
    }
  }

  @Test
  void aStoreOfANewerFormatIsRefusedAndLeftUntouched() throws Exception {
    StoredState newer = StoredState.newBuilder().setFormat(ReplicaStore.FORMAT + 1).build();
    try (Rocks rocks = new Rocks(folder, TestStore.BUDGET)) {
      rocks.use(
          db -> {
            db.put(Keys.STATE, newer.toByteArray());
            db.createColumnFamily(new ColumnFamilyDescriptor(new byte[] {'?'})).close();
            return db;
          });
    }
    Map<Path, ByteString> before = contents();

    assertFails(StorageException.Kind.NEWER_FORMAT, () -> new TestStore(folder));

    assertThat(contents()).isEqualTo(before);
  }

  @Test
  void aClosedStoreSaysSoToThoseStillUsingIt() {
    TestStore replica = new TestStore(folder);
    try (Ledger.Copy copy = replica.store.changeLog().openCopy()) {
      replica.close();
      assertFails(StorageException.Kind.CLOSED, () -> copy.next(1));
      assertFails(StorageException.Kind.CLOSED, () -> replica.item("a"));
    }
  }

  private static Step.Builder creation(TestStore replica) {
    return step().setCommit(replica.next().addMutations(create("new", "{}")));
  }

  /** Only the place in the Raft log may move. */
  private static void assertRejected(TestStore replica, Proposal.Builder proposal) {
    StoredState before = replica.store.applied();
    List<Commit> log = replica.log();

    assertThat(replica.offer(proposal)).isFalse();

    assertThat(replica.store.applied())
        .isEqualTo(before.toBuilder().setRaftIndex(before.getRaftIndex() + 1).build());
    assertThat(replica.item("new")).isNull();
    assertThat(replica.log()).isEqualTo(log);
  }

  private static void assertFails(StorageException.Kind kind, Runnable action) {
    assertThatThrownBy(action::run)
        .isInstanceOfSatisfying(StorageException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }

  private Map<Path, ByteString> contents() throws IOException {
    Map<Path, ByteString> contents = new HashMap<>();
    for (Path file : MoreFiles.listFiles(folder)) {
      contents.put(file, ByteString.copyFrom(Files.readAllBytes(file)));
    }
    return contents;
  }
}
