package io.orrery.storage;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.orrery.model.TimeToLive;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.LoggedCommit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredRecord;
import io.orrery.proto.log.StoredState;
import io.orrery.query.index.IndexWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Turns the steps of one Raft entry into one atomic write. Leaders and followers share it. */
final class Applier implements AutoCloseable {
  /* One step of shedding holds up the next entry for a few milliseconds. */
  private static final int SHED_BYTES = 512 << 10;
  private static final int SHED_ITEM_BYTES = 1 << 10;

  private final Rocks rocks;
  private final IndexWriter indexWriter;
  private final WriteBatch batch = new WriteBatch();
  private final StoredState.Builder stored;
  private final List<PendingDigest> digests = new ArrayList<>();
  // What this entry has written so far, which its later steps must see. Empty means deleted.
  private final Map<ByteBuffer, Optional<byte[]>> written = new HashMap<>();
  private final Map<Long, LoggedCommit> logged = new HashMap<>();
  private boolean emptied;
  private long lastRemovalLsn;
  private long earliestExpiry = Long.MAX_VALUE;

  Applier(Rocks rocks, IndexWriter indexWriter, StoredState before) {
    this.indexWriter = indexWriter;
    this.rocks = rocks;
    this.stored = before.toBuilder();
  }

  /** The LSN of the last step that made an item disappear, or zero. */
  long lastRemovalLsn() {
    return lastRemovalLsn;
  }

  /** Of the items written that have a time to live of their own. */
  long earliestExpiry() {
    return earliestExpiry;
  }

  List<PendingDigest> digests() {
    return digests;
  }

  void add(Step step, ReplicaState before, ReplicaState after) throws RocksDBException {
    switch (step.getActionCase()) {
      case COMMIT -> commit(step.getCommit(), before);
      case ROLLBACK -> rollBack(before.getLsn(), after.getLsn());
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
      delete(key);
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
    batch.close();
  }

  private void commit(Commit commit, ReplicaState before) throws RocksDBException {
    LoggedCommit.Builder record = LoggedCommit.newBuilder().setCommit(commit);
    for (Mutation mutation : commit.getMutationsList()) {
      byte[] key = Keys.item(mutation);
      Item old = null;
      if (mutation.getKind() != Mutation.Kind.CREATE) {
        old = existing(key, Item.parser());
        record.addBefore(old);
      }
      indexWriter.change(Keys.place(key), old, result(mutation));
      if (mutation.getKind() == Mutation.Kind.DELETE) {
        delete(key);
        lastRemovalLsn = commit.getLsn();
      } else {
        put(key, mutation.getItem());
        earliestExpiry = Math.min(earliestExpiry, TimeToLive.ownExpiry(mutation.getItem()));
      }
    }
    if (commit.hasIndex()) {
      record.setIndexBefore(indexWriter.coverage().state());
      indexWriter.rebuild(commit.getIndex(), this::itemAt);
      putIndexState(commit.getIndex());
    }
    for (Conflict conflict : commit.getConflictsList()) {
      // A lost write may be recorded twice, and undoing the second time must leave the first.
      Conflict earlier = existing(Keys.conflict(conflict), Conflict.parser());
      if (earlier.hasLost()) {
        record.addResolved(earlier);
      }
      put(Keys.conflict(conflict), conflict);
    }
    for (Conflict position : commit.getResolvedList()) {
      byte[] key = Keys.conflict(position);
      record.addResolved(existing(key, Conflict.parser()));
      delete(key);
    }
    if (commit.hasRequest()) {
      byte[] key = Keys.outcome(commit.getGeneration(), commit.getRequest());
      batch.put(rocks.records, key, commit.getOutcome().toByteArray());
    }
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
    if (commit.getDigest() && !emptied) {
      digests.add(
          new PendingDigest(commit.getLsn(), rocks, new HashMap<>(written), indexWriter.pending()));
    }
  }

  private void rollBack(long fromLsn, long toLsn) throws RocksDBException {
    for (long lsn = fromLsn; lsn > toLsn; ) {
      LoggedCommit record = logged(lsn);
      undo(record);
      lsn = record.getCommit().getPreviousLsn();
    }
    lastRemovalLsn = toLsn;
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
      indexWriter.change(Keys.place(key), result(mutation), old);
      if (old == null) {
        delete(key);
      } else {
        put(key, old);
      }
    }
    for (Conflict conflict : commit.getConflictsList()) {
      delete(Keys.conflict(conflict));
    }
    for (Conflict conflict : record.getResolvedList()) {
      if (conflict.hasLost()) {
        put(Keys.conflict(conflict), conflict);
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
      batch.deleteRange(rocks.records, Keys.FIRST, Keys.STATE);
      batch.deleteRange(rocks.changeLog, Keys.FIRST, Keys.AFTER_LOG);
      batch.deleteRange(rocks.index, Keys.FIRST, Keys.AFTER_INDEX);
      indexWriter.empty();
      written.clear();
      emptied = true;
      stored.clearLogStartOffset().clearLogEndOffset();
    }
    for (StoredRecord record : chunk.getRecordsList()) {
      byte[] key = record.getKey().toByteArray();
      byte[] value = record.getValue().toByteArray();
      put(key, value);
      if (key[0] == Keys.ITEMS[0]) {
        indexWriter.change(Keys.place(key), null, Rocks.parse(Item.parser(), value));
      } else if (key[0] == Keys.INDEX_STATE[0]) {
        indexWriter.adopt(Rocks.parse(IndexState.parser(), value));
      }
    }
    lastRemovalLsn = after.getLsn();
  }

  private static @Nullable Item result(Mutation mutation) {
    return mutation.getKind() == Mutation.Kind.DELETE ? null : mutation.getItem();
  }

  private Item itemAt(ByteString place) {
    return existing(Keys.itemBound(place), Item.parser());
  }

  private void putIndexState(IndexState state) throws RocksDBException {
    if (state.getSerializedSize() == 0) {
      delete(Keys.INDEX_STATE);
    } else {
      put(Keys.INDEX_STATE, state);
    }
  }

  private static long weight(LoggedCommit record) {
    long weight = record.getCommit().getSerializedSize();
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

  /** The record as this entry has left it, or an empty one. */
  private <M> M existing(byte[] key, Parser<M> parser) {
    Optional<byte[]> value = written.get(ByteBuffer.wrap(key));
    if (value == null) {
      value = emptied ? Optional.empty() : Optional.ofNullable(rocks.use(db -> db.get(key)));
    }
    return Rocks.parse(parser, value.orElse(Keys.FIRST));
  }

  private void put(byte[] key, MessageLite value) throws RocksDBException {
    put(key, value.toByteArray());
  }

  private void put(byte[] key, byte[] value) throws RocksDBException {
    batch.put(rocks.records, key, value);
    written.put(ByteBuffer.wrap(key), Optional.of(value));
  }

  private void delete(byte[] key) throws RocksDBException {
    batch.delete(rocks.records, key);
    written.put(ByteBuffer.wrap(key), Optional.empty());
  }
}
