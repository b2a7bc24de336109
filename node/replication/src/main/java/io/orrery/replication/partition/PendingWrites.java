package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.log.ReplicaState;
import io.orrery.replication.WallClock;
import io.orrery.storage.Records;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the leader has decided but not yet applied, laid over what it has applied. */
final class PendingWrites implements Evaluator.View {
  private record Key(ByteString epk, ByteString id) {}

  private record Pending(long lsn, Mutation mutation) {}

  private final Records records;
  private final Supplier<ReplicaState> tail;
  private final WallClock clock;
  private final long firstItemNumber;
  private final Deque<Commit> commits = new ArrayDeque<>();
  private final Map<Key, Pending> items = new HashMap<>();
  private final Map<RequestId, Outcome> outcomes = new HashMap<>();

  PendingWrites(Records records, Supplier<ReplicaState> tail, WallClock clock, int rangeId) {
    this.records = records;
    this.tail = tail;
    this.clock = clock;
    // The range in the high bits keeps numbers apart across a container's partitions.
    firstItemNumber = ((long) rangeId << 40) + 1;
  }

  void add(Commit commit) {
    commits.add(commit);
    outcomes.put(commit.getRequest(), commit.getOutcome());
    for (Mutation mutation : commit.getMutationsList()) {
      items.put(key(mutation), new Pending(commit.getLsn(), mutation));
    }
  }

  void forgetThrough(long appliedLsn) {
    while (!commits.isEmpty() && commits.peek().getLsn() <= appliedLsn) {
      Commit commit = commits.remove();
      outcomes.remove(commit.getRequest());
      for (Mutation mutation : commit.getMutationsList()) {
        items.computeIfPresent(
            key(mutation), (key, last) -> last.lsn() <= appliedLsn ? null : last);
      }
    }
  }

  /** How the request was decided, if it has been. */
  @Nullable Outcome outcome(RequestId request) {
    Outcome pending = outcomes.get(request);
    return pending != null ? pending : records.outcome(request, tail.get().getGeneration());
  }

  @Override
  public @Nullable Item item(ByteString epk, ByteString id) {
    Pending pending = items.get(new Key(epk, id));
    if (pending == null) {
      return records.item(epk, id);
    }
    return pending.mutation().getKind() == Mutation.Kind.DELETE
        ? null
        : pending.mutation().getItem();
  }

  @Override
  public Records applied() {
    return records;
  }

  @Override
  public long lsn() {
    return tail.get().getLsn() + 1;
  }

  @Override
  public long newItemNumber() {
    return Math.max(firstItemNumber, tail.get().getLastItemNumber() + 1);
  }

  @Override
  public long nowMillis() {
    return clock.millis();
  }

  private static Key key(Mutation mutation) {
    return new Key(mutation.getEpk(), mutation.getIdBytes());
  }
}
