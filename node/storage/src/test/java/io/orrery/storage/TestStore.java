package io.orrery.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredState;
import io.orrery.proto.peer.RangeScan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real store, and the Raft log's part in feeding it. */
final class TestStore implements AutoCloseable {
  static final StorageBudget BUDGET = new StorageBudget(64 << 20);
  static final ByteString EPK = ByteString.copyFrom(new byte[] {7});

  private static final RangeScan EVERYTHING =
      RangeScan.newBuilder()
          .setEnd(ByteString.copyFrom(new byte[] {-1}))
          .setMaxItems(Integer.MAX_VALUE)
          .build();

  final ReplicaStore store;
  final Path folder;
  final List<PendingDigest> digests = new ArrayList<>();

  TestStore(Path folder) {
    this.folder = folder;
    store = new ReplicaStore(folder, BUDGET, digests::add);
  }

  ReplicaState state() {
    return store.applied().getReplica();
  }

  /** A commit that follows the last one applied. */
  Commit.Builder next() {
    return commit(state().getLsn() + 1, state().getLsn());
  }

  void apply(Commit.Builder commit) {
    apply(List.of(step().setCommit(commit).build()));
  }

  void apply(Step.Builder step) {
    apply(List.of(step.build()));
  }

  /** Applies the steps as one entry, which must be accepted. */
  void apply(List<Step> steps) {
    assertThat(offer(proposal().addAllSteps(steps))).isTrue();
  }

  Proposal.Builder proposal() {
    StoredState applied = store.applied();
    return Proposal.newBuilder()
        .setId(applied.getRaftIndex() + 1000)
        .setPrevious(applied.getProposal());
  }

  boolean offer(Proposal.Builder proposal) {
    return store.apply(1, store.applied().getRaftIndex() + 1, proposal.build());
  }

  /** Creates the items "item1", "item2" and so on, each named after its commit. */
  void fill(int count, int bytes) {
    for (int i = 0; i < count; i++) {
      Commit.Builder commit = next();
      apply(commit.addMutations(create("item" + commit.getLsn(), "x".repeat(bytes))));
    }
  }

  /** Takes a checkpoint for its flush, and drops it. */
  void flush() throws IOException {
    Path checkpoint = folder.resolveSibling("flushed");
    store.checkpoint(checkpoint);
    MoreFiles.deleteRecursively(checkpoint, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  Item item(String id) {
    return store.records().item(EPK, ByteString.copyFromUtf8(id));
  }

  List<Item> items() {
    return store.records().items(EVERYTHING, item -> true).found();
  }

  List<Conflict> conflicts() {
    return store.records().conflicts(EVERYTHING).found();
  }

  List<Commit> log() {
    return store.changeLog().firstCommitsAfter(state().getTrimmedLsn(), Integer.MAX_VALUE);
  }

  /** Logs a marker, and gives the digest there. */
  ReplicaDigest digest() {
    apply(next().setDigest(true));
    try (PendingDigest pending = digests.remove(digests.size() - 1)) {
      return pending.compute();
    }
  }

  @Override
  public void close() {
    store.close();
  }

  static Step.Builder step() {
    return Step.newBuilder().setSenderEpoch(1);
  }

  static Commit.Builder commit(long lsn, long previousLsn) {
    return Commit.newBuilder().setEpoch(1).setLsn(lsn).setPreviousLsn(previousLsn);
  }

  static Mutation create(String id, String body) {
    return mutation(Mutation.Kind.CREATE, id, body);
  }

  static Mutation mutation(Mutation.Kind kind, String id, String body) {
    return Mutation.newBuilder()
        .setKind(kind)
        .setEpk(EPK)
        .setId(id)
        .setItem(
            Item.newBuilder()
                .setNumber(Integer.toUnsignedLong(id.hashCode()))
                .setBody(ByteString.copyFromUtf8("{\"text\":\"" + body + "\"}")))
        .build();
  }

  static RequestId request(long number) {
    return RequestId.newBuilder().setLow(number).build();
  }

  static Outcome outcome(long lsn) {
    return Outcome.newBuilder().setStatus(200).setLsn(lsn).build();
  }

  static Conflict conflict(long lsn) {
    return Conflict.newBuilder().setLsn(lsn).setLost(create("lost" + lsn, "{}")).build();
  }
}
