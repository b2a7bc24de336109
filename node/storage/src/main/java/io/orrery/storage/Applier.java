package io.orrery.storage;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.LoggedCommit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outbox;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredRecord;
import io.orrery.proto.log.StoredState;
import io.orrery.protocol.Conflicts;
import io.orrery.protocol.Outboxes;
import io.orrery.query.index.IndexWriter;
import io.orrery.query.index.Lookups;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Turns the steps of one Raft entry into one atomic write. Leaders and followers share it. */
final class Applier implements AutoCloseable {
  /* One step of shedding holds up the next entry for a few milliseconds. */
  private static final int SHED_BYTES = 512 << 10;
  private static final int SHED_ITEM_BYTES = 1 << 10;

  /** A digest lifts the tentative writes and lays them again, unless there are more than this. */
  private static final int MOST_LIFTED_BYTES = 8 << 20;

  private final Rocks rocks;
  private final IndexWriter indexWriter;
  private final Draft draft;
  private final WriteBatch batch;
  private final Layers layers;
  private final StoredState.Builder stored;
  private final List<PendingDigest> digests = new ArrayList<>();

  private final Map<Long, LoggedCommit> logged = new HashMap<>();

  private long lastRemovalLsn;

  Applier(Rocks rocks, IndexWriter indexWriter, StoredState before) {
    this.indexWriter = indexWriter;
    this.rocks = rocks;
    this.stored = before.toBuilder();
    draft = new Draft(rocks);
    batch = draft.batch;
    layers = new Layers(draft, indexWriter);
  }

  /** The LSN of the last step that made an item disappear, or zero. */
  long lastRemovalLsn() {
    return lastRemovalLsn;
  }

  Lookups.Floors floors() {
    return layers.floors();
  }

  List<PendingDigest> digests() {
    return digests;
  }

  void add(Step step, ReplicaState before, ReplicaState after) throws RocksDBException {
    switch (step.getActionCase()) {
      case COMMIT -> commit(step.getCommit(), before);
      case TENTATIVE -> offer(step.getTentative(), after.getOutbox());
      case ROLLBACK -> rollBack(before.getLsn(), after);
      case COPY -> copy(step.getCopy(), after);
      // Only the bound moves. Whole files below it go once the move itself is on disk.
      case TRIM_THROUGH -> stored.setLogStartOffset(logged(after.getTrimmedLsn()).getEndOffset());
      case ACTION_NOT_SET -> {}
    }
  }

  ByteString shed(ByteString start, ByteString end) throws RocksDBException {
    List<byte[]> keys = new ArrayList<>();
    int[] bytes = {0};
    rocks.scan(
        rocks.records,
        null,
        Keys.itemBound(start),
        Keys.itemBound(end),
        (key, value) -> {
          indexWriter.change(Keys.place(key), Rocks.parse(Item.parser(), value), null);
          keys.add(key);
          return (bytes[0] += value.length + SHED_ITEM_BYTES) < SHED_BYTES;
        });
    for (byte[] key : keys) {
      draft.set(key, null);
    }
    return bytes[0] < SHED_BYTES ? end : Keys.place(keys.get(keys.size() - 1));
  }

  /** Adds the record of how far the replica has got, and returns it. */
  StoredState finish(long term, long index, long proposal, ReplicaState state)
      throws RocksDBException {
    StoredState after =
        stored
            .setRaftTerm(term)
            .setRaftIndex(index)
            .setProposal(proposal)
            .setReplica(state)
            .build();
    batch.put(rocks.records, Keys.STATE, after.toByteArray());
    return after;
  }

  void write(RocksDB db) throws RocksDBException {
    try (WriteBatch whole = IndexBatch.extend(batch, rocks.index.getID(), indexWriter.take())) {
      db.write(rocks.budget.write, whole);
    }
  }

  @Override
  public void close() {
    draft.close();
  }

  private void commit(Commit commit, ReplicaState before) throws RocksDBException {
    LoggedCommit.Builder record = LoggedCommit.newBuilder().setCommit(commit);
    boolean layered = Outboxes.backlog(before) > 0;
    for (int i = 0; i < commit.getMutationsCount(); i++) {
      Mutation mutation = commit.getMutations(i);
      byte[] key = Keys.item(mutation);
      Item old;
      if (layered) {
        old = layers.confirm(key, Layers.result(mutation));
      } else {
        old =
            mutation.getKind() == Mutation.Kind.CREATE ? null : draft.existing(key, Item.parser());
        layers.show(key, old, Layers.result(mutation));
      }
      if (mutation.getKind() != Mutation.Kind.CREATE) {
        record.addBefore(requireNonNullElse(old, Item.getDefaultInstance()));
      }
      if (mutation.getKind() == Mutation.Kind.DELETE) {
        lastRemovalLsn = commit.getLsn();
      }
      if (mutation.getDisplaces() && old != null) {
        Conflict loser = Conflicts.displaced(commit, i, old);
        draft.set(Keys.conflict(loser), loser);
      }
    }
    if (Outboxes.settles(before.getOutbox(), commit)) {
      byte[] key = Keys.tentative(commit.getVerdict().getSequence());
      record.setSettled(draft.existing(key, Commit.parser()));
      layers.uncover(record.getSettled());
      draft.set(key, null);
      lastRemovalLsn = commit.getLsn();
    }
    if (commit.hasIndex()) {
      record.setIndexBefore(indexWriter.coverage().state());
      indexWriter.rebuild(commit.getIndex(), this::itemAt);
      putIndexState(commit.getIndex());
    }
    for (Conflict conflict : commit.getConflictsList()) {
      // A lost write may be recorded twice, and undoing the second time must leave the first.
      Conflict earlier = draft.existing(Keys.conflict(conflict), Conflict.parser());
      if (earlier.hasLost()) {
        record.addResolved(earlier);
      }
      draft.set(Keys.conflict(conflict), conflict);
    }
    for (Conflict position : commit.getResolvedList()) {
      byte[] key = Keys.conflict(position);
      record.addResolved(draft.existing(key, Conflict.parser()));
      draft.set(key, null);
    }
    keepOutcome(commit);
    if (commit.getGeneration() > before.getGeneration()) {
      batch.deleteRange(rocks.records, Keys.outcomes(0), Keys.outcomes(commit.getGeneration() - 1));
    }
    stored.setLogEndOffset(stored.getLogEndOffset() + weight(record.build()));
    stored.setLogLatestMillis(Math.max(stored.getLogLatestMillis(), commit.getTimestampMillis()));
    LoggedCommit entry =
        record
            .setEndOffset(stored.getLogEndOffset())
            .setLatestMillis(stored.getLogLatestMillis())
            .build();
    logged.put(commit.getLsn(), entry);
    batch.put(rocks.changeLog, Keys.log(commit.getLsn()), entry.toByteArray());
    if (commit.getDigest() && !draft.emptied()) {
      digest(commit.getLsn(), before.getOutbox());
    }
  }

  private void offer(Commit tentative, Outbox outbox) throws RocksDBException {
    draft.set(Keys.tentative(tentative.getLsn()), tentative);
    keepOutcome(tentative);
    if (tentative.getLsn() > outbox.getHiddenThrough()) {
      layers.cover(tentative);
    }
  }

  private void keepOutcome(Commit commit) throws RocksDBException {
    if (commit.hasRequest()) {
      byte[] key = Keys.outcome(commit.getGeneration(), commit.getRequest());
      batch.put(rocks.records, key, commit.getOutcome().toByteArray());
    }
  }

  private void digest(long lsn, Outbox outbox) throws RocksDBException {
    List<Commit> lifted = new ArrayList<>();
    long bytes = 0;
    for (long sequence = Math.max(outbox.getSettled(), outbox.getHiddenThrough()) + 1;
        sequence <= outbox.getLast();
        sequence++) {
      Commit tentative = draft.existing(Keys.tentative(sequence), Commit.parser());
      lifted.add(tentative);
      bytes += tentative.getSerializedSize();
      if (bytes > MOST_LIFTED_BYTES) {
        return;
      }
    }
    for (Commit tentative : lifted) {
      layers.uncover(tentative);
    }
    digests.add(new PendingDigest(lsn, rocks, draft.written(), indexWriter.pending()));
    for (Commit tentative : lifted) {
      layers.cover(tentative);
    }
  }

  private void rollBack(long fromLsn, ReplicaState after) throws RocksDBException {
    for (long lsn = fromLsn; lsn > after.getLsn(); ) {
      LoggedCommit record = logged(lsn);
      undo(record);
      if (record.hasSettled()) {
        offer(record.getSettled(), after.getOutbox());
      }
      lsn = record.getCommit().getPreviousLsn();
    }
    lastRemovalLsn = after.getLsn();
  }

  private void undo(LoggedCommit record) throws RocksDBException {
    Commit commit = record.getCommit();
    if (commit.hasIndex()) {
      indexWriter.undoRebuild(record.getIndexBefore(), this::itemAt);
      putIndexState(record.getIndexBefore());
    }
    int image = record.getBeforeCount();
    for (int i = commit.getMutationsCount() - 1; i >= 0; i--) {
      Mutation mutation = commit.getMutations(i);
      byte[] key = Keys.item(mutation);
      Item old = mutation.getKind() == Mutation.Kind.CREATE ? null : record.getBefore(--image);
      layers.confirm(key, old);
      if (mutation.getDisplaces() && old != null) {
        draft.set(Keys.conflict(Conflicts.displaced(commit, i, old)), null);
      }
    }
    for (Conflict conflict : commit.getConflictsList()) {
      draft.set(Keys.conflict(conflict), null);
    }
    for (Conflict conflict : record.getResolvedList()) {
      if (conflict.hasLost()) {
        draft.set(Keys.conflict(conflict), conflict);
      }
    }
    if (commit.hasRequest()) {
      batch.delete(rocks.records, Keys.outcome(commit.getGeneration(), commit.getRequest()));
    }
    batch.delete(rocks.changeLog, Keys.log(commit.getLsn()));
    stored.setLogEndOffset(stored.getLogEndOffset() - weight(record));
  }

  private void copy(CopyChunk chunk, ReplicaState after) throws RocksDBException {
    if (chunk.getIndex() == 0) {
      draft.empty();
      indexWriter.empty();
      stored.clearLogStartOffset().clearLogEndOffset();
    }
    for (StoredRecord record : chunk.getRecordsList()) {
      byte[] key = record.getKey().toByteArray();
      byte[] value = record.getValue().toByteArray();
      draft.put(key, value);
      if (key[0] == Keys.ITEMS[0]) {
        indexWriter.change(Keys.place(key), null, Rocks.parse(Item.parser(), value));
      } else if (key[0] == Keys.INDEX_STATE[0]) {
        indexWriter.adopt(Rocks.parse(IndexState.parser(), value));
      }
    }
    if (chunk.hasState() && after.hasOutbox()) {
      batch.deleteRange(
          rocks.records, Keys.OUTBOX, Keys.tentative(after.getOutbox().getSettled() + 1));
    }
    lastRemovalLsn = after.getLsn();
  }

  private Item itemAt(ByteString place) {
    return draft.existing(Keys.itemBound(place), Item.parser());
  }

  private void putIndexState(IndexState state) throws RocksDBException {
    draft.set(Keys.INDEX_STATE, state.getSerializedSize() == 0 ? null : state);
  }

  private static long weight(LoggedCommit record) {
    long weight =
        (long) record.getCommit().getSerializedSize() + record.getSettled().getSerializedSize();
    for (Item image : record.getBeforeList()) {
      weight += image.getSerializedSize();
    }
    return weight;
  }

  private LoggedCommit logged(long lsn) {
    LoggedCommit record = logged.get(lsn);
    if (record == null) {
      record = rocks.get(rocks.changeLog, rocks.budget.read, Keys.log(lsn), LoggedCommit.parser());
    }
    if (record == null) {
      throw new StorageException(
          StorageException.Kind.CORRUPT, "the change log lacks commit " + lsn, null);
    }
    return record;
  }
}
