package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.log.ReplicaState;
import io.orrery.protocol.Outboxes;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.query.index.IndexedPartition;
import io.orrery.replication.WallClock;
import io.orrery.storage.Records;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the leader has decided but not yet applied, laid over what it has applied. A leader has one
 * for the log's commits and one for its tentative ones.
 */
final class PendingWrites implements Evaluator.View {
  private record Key(ByteString epk, ByteString id) {}

  private record Pending(long lsn, Mutation mutation) {}

  private final Records records;
  private final PartitionProtocol protocol;
  private final boolean tentative;
  private final WallClock clock;

  private final Deque<Commit> commits = new ArrayDeque<>();
  private final Map<Key, Pending> items = new HashMap<>();
  private final Map<RequestId, Commit> byRequest = new HashMap<>();
  private final Map<ByteString, Pending> terms = new HashMap<>();
  private final Set<ByteString> heldKeys;
  private final AtomicLong lastItemNumber;

  PendingWrites(Records records, PartitionProtocol protocol, WallClock clock, int rangeId) {
    this.records = records;
    this.protocol = protocol;
    this.clock = clock;
    tentative = false;
    heldKeys = new HashSet<>();
    // The range in the high bits keeps numbers apart across a container's partitions.
    lastItemNumber = new AtomicLong((long) rangeId << IndexedPartition.RUN_BITS);
  }

  private PendingWrites(PendingWrites confirmed) {
    records = confirmed.records;
    protocol = confirmed.protocol;
    clock = confirmed.clock;
    tentative = true;
    heldKeys = confirmed.heldKeys;
    lastItemNumber = new AtomicLong();
  }

  PendingWrites tentativeTwin() {
    return new PendingWrites(this);
  }

  /** How far a state has got with this kind of commit. */
  long reached(ReplicaState state) {
    return tentative ? state.getOutbox().getLast() : state.getLsn();
  }

  boolean isEmpty() {
    return commits.isEmpty();
  }

  void add(Commit commit) {
    commits.add(commit);
    byRequest.put(commit.getRequest(), commit);
    for (Mutation mutation : commit.getMutationsList()) {
      Pending pending = new Pending(commit.getLsn(), mutation);
      items.put(key(mutation), pending);
      mutation.getItem().getUniqueList().forEach(term -> terms.put(term, pending));
    }
  }

  void forgetApplied() {
    long appliedLsn = reached(protocol.applied());
    BiFunction<Object, Pending, @Nullable Pending> unlessApplied =
        (key, last) -> last.lsn() <= appliedLsn ? null : last;
    while (!commits.isEmpty() && commits.peek().getLsn() <= appliedLsn) {
      Commit commit = commits.remove();
      byRequest.remove(commit.getRequest());
      for (Mutation mutation : commit.getMutationsList()) {
        items.computeIfPresent(key(mutation), unlessApplied);
        mutation
            .getItem()
            .getUniqueList()
            .forEach(term -> terms.computeIfPresent(term, unlessApplied));
      }
    }
  }

  /** How the request was decided, if it has been. */
  @Nullable Outcome outcome(RequestId request) {
    Commit pending = byRequest.get(request);
    if (pending != null) {
      return KeptOutcomes.restore(pending.getOutcome(), () -> List.of(pending));
    }
    Outcome kept = records.outcome(request, protocol.tail().getGeneration());
    return kept == null
        ? null
        : KeptOutcomes.restore(
            kept,
            () ->
                kept.getLsn() == 0
                    ? records.log().tentativeAfter(kept.getSequence() - 1, 1)
                    : records.log().firstCommitsAfter(kept.getLsn() - 1, 1));
  }

  void hold(ByteString epk) {
    heldKeys.add(epk);
  }

  void release(ByteString epk) {
    heldKeys.remove(epk);
  }

  /** For another thread, and for a held logical partition that has no pending write. */
  Evaluator.View detached() {
    lastItemNumber.accumulateAndGet(lastLoggedNumber(), Math::max);
    return new Detached();
  }

  @Override
  public List<ByteString> holdersOf(ByteString term) {
    Pending pending = terms.get(term);
    List<ByteString> places = new ArrayList<>(appliedHoldersOf(term));
    if (pending != null) {
      places.add(pending.mutation().getEpk().concat(pending.mutation().getIdBytes()));
    }
    return places;
  }

  @Override
  public boolean tentative() {
    return tentative;
  }

  @Override
  public boolean isHeld(ByteString epk) {
    return heldKeys.contains(epk);
  }

  @Override
  public @Nullable Item item(ByteString epk, ByteString id) {
    Pending pending = items.get(new Key(epk, id));
    if (pending == null) {
      return tentative || Outboxes.backlog(protocol.applied()) == 0
          ? records.item(epk, id)
          : records.confirmedItem(epk.concat(id));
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
    return tentative ? 0 : protocol.tail().getLsn() + 1;
  }

  @Override
  public long newItemNumber() {
    return lastItemNumber.accumulateAndGet(
        lastLoggedNumber(), (given, logged) -> Math.max(given, logged) + 1);
  }

  @Override
  public long nowMillis() {
    return clock.millis();
  }

  private static Key key(Mutation mutation) {
    return new Key(mutation.getEpk(), mutation.getIdBytes());
  }

  private long lastLoggedNumber() {
    return tentative ? protocol.tentative().lastItemNumber() : protocol.tail().getLastItemNumber();
  }

  private List<ByteString> appliedHoldersOf(ByteString term) {
    return records.read(partition -> partition.lookups().holdersOf(term));
  }

  private final class Detached implements Evaluator.View {
    @Override
    public @Nullable Item item(ByteString epk, ByteString id) {
      return records.item(epk, id);
    }

    @Override
    public List<ByteString> holdersOf(ByteString term) {
      return appliedHoldersOf(term);
    }

    @Override
    public boolean tentative() {
      return tentative;
    }

    @Override
    public boolean isHeld(ByteString epk) {
      return false;
    }

    @Override
    public Records applied() {
      return records;
    }

    @Override
    public long lsn() {
      return 0;
    }

    @Override
    public long newItemNumber() {
      return lastItemNumber.incrementAndGet();
    }

    @Override
    public long nowMillis() {
      return clock.millis();
    }
  }
}
