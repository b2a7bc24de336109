package io.orrery.protocol.sim;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.StoredRecord;
import io.orrery.protocol.Ledger;
import io.orrery.protocol.Outboxes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A replica's records at one moment. It is immutable, so a deposed leader keeps its own for free.
 *
 * @param copied the records of a copy that have arrived so far
 */
record Store(ReplicaState state, Entry head, List<StoredRecord> copied) {
  boolean copying() {
    return state.getCopyId() != 0;
  }

  /** What a whole copy of a log consists of. */
  static List<StoredRecord> records(Entry head) {
    return IntStream.range(0, Entry.ITEMS)
        .mapToObj(
            item ->
                StoredRecord.newBuilder()
                    .setKey(ByteString.copyFromUtf8(Integer.toString(item)))
                    .setValue(ByteString.copyFromUtf8(Long.toString(head.item(item).lsn())))
                    .build())
        .toList();
  }

  /** Reads a store. Commits here are tiny, so pages are limited by count rather than by bytes. */
  static Ledger ledger(Supplier<Store> current, int pageSize, TentativeLedger outboxes) {
    return new Ledger() {
      @Override
      public List<Commit> tentativeAfter(long sequence, int maxBytes) {
        return outboxes
            .heldBy(current.get())
            .filter(commit -> commit.getLsn() > sequence)
            .limit(pageSize)
            .toList();
      }

      @Override
      public List<Commit> firstCommitsAfter(long lsn, int maxBytes) {
        List<Commit> all = current.get().changeLogAfter(lsn);
        return all.subList(0, Math.min(pageSize, all.size()));
      }

      @Override
      public List<Commit> lastCommitsAfter(long lsn, int maxBytes) {
        List<Commit> all = current.get().changeLogAfter(lsn);
        return all.subList(Math.max(0, all.size() - pageSize), all.size());
      }

      @Override
      public Copy openCopy() {
        Store store = current.get();
        Invariant.TENTATIVE_WRITES_STAY_OUT_OF_THE_LOG.require(
            Outboxes.backlog(store.state) == 0, () -> "copied " + store.state);
        return new RecordByRecord(store.state, records(store.head).iterator());
      }
    };
  }

  List<Commit> changeLogAfter(long lsn) {
    List<Commit> commits = new ArrayList<>();
    long floor = Math.max(lsn, state.getTrimmedLsn());
    for (Entry entry = head; entry.lsn() > floor; entry = entry.parent) {
      commits.add(entry.commit);
    }
    Collections.reverse(commits);
    return commits;
  }

  private record RecordByRecord(ReplicaState state, Iterator<StoredRecord> records)
      implements Ledger.Copy {
    @Override
    public List<StoredRecord> next(int maxBytes) {
      return records.hasNext() ? List.of(records.next()) : List.of();
    }

    @Override
    public void close() {}
  }
}
