package io.orrery.storage;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.log.StoredState;
import io.orrery.protocol.Steps;
import io.orrery.query.index.IndexWriter;
import io.orrery.query.index.Lookups;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.rocksdb.Checkpoint;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDBException;

/**
 * One replica's data. One thread applies to it; any may read.
 *
 * <p>It has no write-ahead log. After a crash it reopens at its last flush, and the Raft log brings
 * it forward from the index that it recorded there.
 */
public final class ReplicaStore implements AutoCloseable {
  /** The layout of keys and records. A store with a higher one is left untouched. */
  public static final int FORMAT = 1;

  private final Rocks rocks;
  private final Records records;

  private final IndexWriter indexWriter;
  private final Consumer<PendingDigest> digests;
  private volatile StoredState applied;
  private volatile ReplicaState upcoming;
  private volatile long lastRemovalLsn;
  private volatile long rewinds;

  /**
   * Opens the store, or creates an empty one.
   *
   * @param digests takes, and must close, the view at each commit that asks for a digest
   */
  public ReplicaStore(Path folder, StorageBudget budget, Consumer<PendingDigest> digests) {
    this.digests = digests;
    // Opening for writing rewrites files, so the format is checked first.
    applied = flushedState(folder, budget);
    rocks = new Rocks(folder, budget);
    upcoming = applied.getReplica();
    lastRemovalLsn = upcoming.getLsn();
    records = new Records(rocks, () -> applied);
    indexWriter =
        new IndexWriter(rocks.keys(rocks.index, Keys.FIRST, budget.read), records.coverage());
    records.onApplied(indexWriter.coverage(), rocks.use(db -> indexWriter.itemBytes()));
  }

  public Records records() {
    return records;
  }

  public ChangeLog changeLog() {
    return records.log();
  }

  /** A read that starts now sees at least this. */
  public StoredState applied() {
    return applied;
  }

  /** A read that has ended saw at most this. */
  public ReplicaState upcoming() {
    return upcoming;
  }

  /** An item that a finished read did not find has been absent since this LSN at the latest. */
  public long lastRemovalLsn() {
    return lastRemovalLsn;
  }

  /** Odd while a rollback or a copy is being written, and different afterwards. */
  public long rewinds() {
    return rewinds;
  }

  /**
   * Applies a Raft entry. Returns false, on every replica alike, for a proposal that was evaluated
   * on another state than this one or whose sender has been fenced; that changes no record.
   */
  public synchronized boolean apply(long term, long index, Proposal proposal) {
    StoredState before = applied;
    List<ReplicaState> states = outcomes(before, proposal);
    boolean accepted = !states.isEmpty();
    List<Step> steps = accepted ? proposal.getStepsList() : List.of();
    boolean rewinding = steps.stream().anyMatch(step -> step.hasRollback() || step.hasCopy());
    try (Applier applier = new Applier(rocks, indexWriter, before)) {
      applied =
          rocks.use(
              db -> {
                ReplicaState state = before.getReplica();
                for (int i = 0; i < steps.size(); i++) {
                  applier.add(steps.get(i), state, states.get(i));
                  state = states.get(i);
                }
                long chain = accepted ? proposal.getId() : before.getProposal();
                StoredState after = applier.finish(term, index, chain, state);
                announce(state, applier.lastRemovalLsn(), rewinding);
                long bytes = indexWriter.itemBytes();
                applier.write(db);
                records.onApplied(indexWriter.coverage(), bytes);
                Lookups.Floors lowest = rewinding ? Lookups.Floors.NONE : applier.floors();
                if (!lowest.equals(Lookups.Floors.HIGHEST)) {
                  records.lowerFloors(lowest::lowest);
                }
                return after;
              });

      if (rewinding) {
        countRewind();
      }
      applier.digests().forEach(digests);
      if (steps.stream().anyMatch(step -> step.getCommit().getFlush())) {
        startFlush();
      }
    }
    return accepted;
  }

  /** Starts a flush and returns at once. It gives the write buffers back to the other replicas. */
  public void startFlush() {
    rocks.use(
        db -> {
          try (FlushOptions options =
              new FlushOptions().setWaitForFlush(false).setAllowWriteStall(true)) {
            db.flush(options, List.of(rocks.records, rocks.changeLog, rocks.index));
          } catch (RocksDBException e) {
            // It is only ever a favour, and not worth making while writes are stopped.
            if (Rocks.translate(e).kind() != StorageException.Kind.BUSY) {
              throw e;
            }
          }
          return db;
        });
  }

  /**
   * Flushes, and hard-links what is then on disk into a new folder. Applying may go on meanwhile.
   *
   * @return the state that the checkpoint holds
   */
  public StoredState checkpoint(Path folder) {
    rocks.use(
        db -> {
          try (Checkpoint checkpoint = Checkpoint.create(db)) {
            checkpoint.createCheckpoint(folder.toString());
          }
          return folder;
        });
    StoredState flushed = flushedState(folder, rocks.budget);
    dropLogFilesBelow(flushed.getReplica().getTrimmedLsn());
    return flushed;
  }

  /**
   * Makes a folder that a new Raft group can start from, as if the given entry had brought it to
   * this store's state. Returns that state.
   */
  public ReplicaState fork(Path folder, long term, long index) {
    StoredState start =
        checkpoint(folder).toBuilder()
            .setRaftTerm(term)
            .setRaftIndex(index)
            .clearProposal()
            .build();
    try (Rocks fork = new Rocks(folder, rocks.budget);
        FlushOptions wait = new FlushOptions().setWaitForFlush(true)) {
      return fork.use(
          db -> {
            db.put(rocks.budget.write, Keys.STATE, start.toByteArray());
            db.flush(wait, List.of(fork.records, fork.changeLog, fork.index));
            return start.getReplica();
          });
    }
  }

  /**
   * Removes some of the items between two places, which a split has given to the other half. No
   * read asks for them, so each replica does this by itself, outside the log.
   *
   * @return the place to go on from, or the end
   */
  public synchronized ByteString shed(ByteString start, ByteString end) {
    try (Applier applier = new Applier(rocks, indexWriter, applied)) {
      return rocks.use(
          db -> {
            ByteString resume = applier.shed(start, end);
            long bytes = indexWriter.itemBytes();
            applier.write(db);
            records.onApplied(indexWriter.coverage(), bytes);
            return resume;
          });
    }
  }

  @Override
  public void close() {
    rocks.close();
  }

  // A copy may since have taken the replica back to an earlier LSN.
  private void dropLogFilesBelow(long flushedTrim) {
    long lsn = Math.min(flushedTrim, upcoming.getTrimmedLsn());
    if (lsn > 0) {
      rocks.use(
          db -> {
            db.deleteFilesInRanges(rocks.changeLog, List.of(Keys.log(0), Keys.log(lsn)), false);
            return lsn;
          });
    }
  }

  private void announce(ReplicaState state, long removalLsn, boolean rewinding) {
    if (rewinding) {
      countRewind();
    }
    if (removalLsn != 0 || rewinding) {
      lastRemovalLsn = removalLsn;
    }
    upcoming = state;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the applying thread writes it.
  private void countRewind() {
    rewinds++;
  }

  /** The state after each step, or nothing if the proposal must be rejected. */
  private static List<ReplicaState> outcomes(StoredState before, Proposal proposal) {
    if (proposal.getPrevious() != before.getProposal()) {
      return List.of();
    }
    List<ReplicaState> states = new ArrayList<>(proposal.getStepsCount());
    ReplicaState state = before.getReplica();
    for (Step step : proposal.getStepsList()) {
      if (Steps.fenced(state.getFence(), step.getSenderEpoch())) {
        return List.of();
      }
      state = Steps.next(state, step);
      states.add(state);
    }
    return states;
  }

  private static StoredState flushedState(Path folder, StorageBudget budget) {
    byte[] record = Rocks.peek(folder, budget, Keys.STATE);
    if (record == null) {
      return StoredState.newBuilder().setFormat(FORMAT).build();
    }
    StoredState state = Rocks.parse(StoredState.parser(), record);
    if (state.getFormat() > FORMAT) {
      throw new StorageException(
          StorageException.Kind.NEWER_FORMAT,
          "a replica has format " + state.getFormat() + ", and this version reads up to " + FORMAT,
          null);
    }
    return state;
  }
}
