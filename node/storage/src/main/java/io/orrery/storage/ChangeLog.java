package io.orrery.storage;

import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.LoggedCommit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.StoredRecord;
import io.orrery.proto.log.StoredState;
import io.orrery.protocol.Ledger;
import io.orrery.protocol.Steps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;

/** Reads a replica's change log, and the whole copy that stands in for its trimmed part. */
public final class ChangeLog implements Ledger {
  private final Rocks rocks;
  private final Supplier<StoredState> applied;

  ChangeLog(Rocks rocks, Supplier<StoredState> applied) {
    this.rocks = rocks;
    this.applied = applied;
  }

  public long bytes() {
    StoredState state = applied.get();
    return state.getLogEndOffset() - state.getLogStartOffset();
  }

  @Override
  public List<Commit> firstCommitsAfter(long lsn, int maxBytes) {
    if (!reaches(lsn)) {
      return List.of();
    }
    Budgeted<Commit> commits = new Budgeted<>(Integer.MAX_VALUE, maxBytes);
    visitAfter(lsn, record -> commits.offer(record.getCommit()));
    return commits.taken();
  }

  @Override
  public List<Commit> lastCommitsAfter(long lsn, int maxBytes) {
    ReplicaState state = applied.get().getReplica();
    Budgeted<Commit> commits = new Budgeted<>(Integer.MAX_VALUE, maxBytes);
    for (long next = state.getLsn(); next > Math.max(lsn, state.getTrimmedLsn()); ) {
      LoggedCommit record =
          rocks.get(rocks.changeLog, rocks.budget.read, Keys.log(next), LoggedCommit.parser());
      if (record == null || !commits.offer(record.getCommit())) {
        break;
      }
      next = record.getCommit().getPreviousLsn();
    }
    List<Commit> inOrder = new ArrayList<>(commits.taken());
    Collections.reverse(inOrder);
    return inOrder;
  }

  @Override
  public List<Commit> tentativeAfter(long sequence, int maxBytes) {
    Budgeted<Commit> commits = new Budgeted<>(Integer.MAX_VALUE, maxBytes);
    rocks.scan(
        rocks.records,
        null,
        Keys.tentative(sequence + 1),
        Keys.SHADOWS,
        (key, value) -> commits.offer(Rocks.parse(Commit.parser(), value)));
    return commits.taken();
  }

  /**
   * The highest LSN, up to a limit, whose commit is too old or too far from the end to keep; zero
   * if there is none.
   */
  public long trimPoint(long limitLsn, long keepBytes, long keepSinceMillis) {
    StoredState state = applied.get();
    long keepFromOffset = state.getLogEndOffset() - keepBytes;
    return rocks.use(
        db -> {
          long found = 0;
          long low = state.getReplica().getTrimmedLsn() + 1;
          long high = Math.min(limitLsn, state.getReplica().getLsn());
          try (RocksIterator cursor = db.newIterator(rocks.changeLog)) {
            // Trying the oldest first settles the usual case, where nothing is due.
            for (long middle = low; low <= high; middle = (low + high) >>> 1) {
              cursor.seek(Keys.log(middle));
              cursor.status();
              LoggedCommit record =
                  cursor.isValid() ? Rocks.parse(LoggedCommit.parser(), cursor.value()) : null;
              if (record != null
                  && record.getCommit().getLsn() <= high
                  && (record.getEndOffset() <= keepFromOffset
                      || record.getLatestMillis() < keepSinceMillis)) {
                low = record.getCommit().getLsn() + 1;
                // A record from before the first write has no age of its own.
                if (record.getLatestMillis() != 0 || record.getEndOffset() <= keepFromOffset) {
                  found = record.getCommit().getLsn();
                }
              } else {
                high = middle - 1;
              }
            }
          }
          return found;
        });
  }

  /** Shows the records after an LSN to a visitor, which returns whether to go on. */
  public void visitAfter(long lsn, Predicate<LoggedCommit> visitor) {
    rocks.scan(
        rocks.changeLog,
        null,
        Keys.log(lsn + 1),
        Keys.AFTER_LOG,
        (key, value) -> visitor.test(Rocks.parse(LoggedCommit.parser(), value)));
  }

  /** Whether every commit after an LSN is still here. */
  public boolean reaches(long lsn) {
    return lsn >= applied.get().getReplica().getTrimmedLsn();
  }

  /** How many commits after an LSN have changed items; an upper bound once that is trimmed. */
  public long countAfter(long lsn) {
    ReplicaState state = applied.get().getReplica();
    if (lsn >= state.getLsn()) {
      return 0;
    }
    List<Commit> next = firstCommitsAfter(lsn, 1);
    return next.isEmpty()
        ? Math.min(state.getCount(), state.getLsn() - lsn)
        : Math.max(0, state.getCount() - Steps.countBefore(next.get(0)));
  }

  /** Bounds the number of its files, and may take a moment. */
  public void mergeSmallFiles() {
    LogFiles.mergeSmall(rocks);
  }

  @Override
  public Copy openCopy() {
    return new WholeCopy(rocks.snapshot());
  }

  private final class WholeCopy implements Copy {
    private final Snapshot snapshot;
    private ReplicaState state = ReplicaState.getDefaultInstance();
    private byte[] resume = Keys.FIRST;

    WholeCopy(Snapshot snapshot) {
      this.snapshot = snapshot;
      rocks.scan(
          rocks.records,
          snapshot,
          Keys.STATE,
          Arrays.copyOf(Keys.STATE, Keys.STATE.length + 1),
          (key, value) -> {
            state = Rocks.parse(StoredState.parser(), value).getReplica();
            return false;
          });
    }

    @Override
    public ReplicaState state() {
      return state;
    }

    @Override
    public List<StoredRecord> next(int maxBytes) {
      Budgeted<StoredRecord> records = new Budgeted<>(Integer.MAX_VALUE, maxBytes);
      byte[] start = resume;
      resume = Keys.STATE;
      rocks.scan(
          rocks.records,
          snapshot,
          start,
          Keys.STATE,
          (key, value) -> {
            boolean taken =
                records.offer(
                    StoredRecord.newBuilder()
                        .setKey(UnsafeByteOperations.unsafeWrap(key))
                        .setValue(UnsafeByteOperations.unsafeWrap(value))
                        .build());
            if (!taken) {
              resume = key;
            }
            return taken;
          });
      return records.taken();
    }

    @Override
    public void close() {
      rocks.release(snapshot);
    }
  }
}
