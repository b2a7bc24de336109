package io.orrery.protocol;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * A leader's view of its own Raft group: what has been applied, and the steps on their way. One
 * entry is in flight at a time, and the steps that queue up behind it form the next.
 */
final class LeaderLog {
  /** Well below Ratis's limit on an entry. A larger step goes alone. */
  static final int ENTRY_BYTES = 1 << 20;

  private static final int MAX_QUEUED_BYTES = 32 << 20;

  private record Queued(Step step, ReplicaState after) {}

  private record Continuation(long after, Runnable action) {}

  private final Ledger ledger;
  private final Effects effects;
  private final Deque<Queued> queued = new ArrayDeque<>();
  private final Deque<Continuation> awaitingApply = new ArrayDeque<>();
  private final Deque<Continuation> awaitingConfirmation = new ArrayDeque<>();
  private List<Queued> inFlight = List.of();
  private List<Commit> lastApplied = List.of();
  private ReplicaState applied;
  private ReplicaState tail;
  private long queuedBytes;
  private long stepsAdded;
  private long stepsApplied;
  private long lastCopyStep;
  private long confirmedUntil;

  LeaderLog(ReplicaState applied, Ledger ledger, Effects effects) {
    this.applied = applied;
    this.tail = applied;
    this.ledger = ledger;
    this.effects = effects;
  }

  ReplicaState applied() {
    return applied;
  }

  /** The state once every step so far has been applied. */
  ReplicaState tail() {
    return tail;
  }

  Ledger ledger() {
    return ledger;
  }

  boolean isCongested() {
    return queuedBytes > MAX_QUEUED_BYTES;
  }

  long queuedBytes() {
    return queuedBytes;
  }

  /** Whether the store holds only part of a copy, or is about to. */
  boolean copying() {
    return applied.getCopyId() != 0 || stepsApplied < lastCopyStep;
  }

  /** Whether the store shows, or is about to show, a write that awaits its verdict. */
  boolean hasTentative() {
    return Outboxes.backlog(applied) > 0 || Outboxes.backlog(tail) > 0;
  }

  boolean idle() {
    return stepsApplied == stepsAdded;
  }

  /** No other replica of this region acts as leader before this time. */
  long confirmedUntil() {
    return confirmedUntil;
  }

  void add(Step step) {
    tail = Steps.next(tail, step);
    queued.add(new Queued(step, tail));
    queuedBytes += step.getSerializedSize();
    stepsAdded++;
    if (step.hasCopy()) {
      lastCopyStep = stepsAdded;
    }
  }

  void add(long senderEpoch, Commit commit) {
    add(Step.newBuilder().setSenderEpoch(senderEpoch).setCommit(commit).build());
  }

  /** Adds a commit of this region's own, at the given position. */
  Commit originate(Commit.Builder draft, long epoch, long lsn) {
    Commit commit =
        draft
            .setEpoch(epoch)
            .setLsn(lsn)
            .setPreviousLsn(tail.getLsn())
            .setCount(tail.getCount() + (draft.getMutationsCount() > 0 ? 1 : 0))
            .setGeneration(Math.max(draft.getGeneration(), tail.getGeneration()))
            .build();
    add(epoch, commit);
    return commit;
  }

  /** Whether each commit names the one before it, starting from the tail. */
  boolean continuedBy(List<Commit> commits) {
    long previous = tail.getLsn();
    for (Commit commit : commits) {
      if (commit.getPreviousLsn() != previous) {
        return false;
      }
      previous = commit.getLsn();
    }
    return tail.getCopyId() == 0;
  }

  void raiseFence(long epoch) {
    if (epoch > tail.getFence()) {
      add(Step.newBuilder().setSenderEpoch(epoch).build());
    }
  }

  /** Runs an action once every step so far has been applied. */
  void afterApplied(Runnable action) {
    if (idle()) {
      action.run();
    } else {
      awaitingApply.add(new Continuation(stepsAdded, action));
    }
  }

  /** Runs an action once this is known to have been the only leader at the given time. */
  void afterConfirmed(long time, Runnable action) {
    if (confirmedAt(time)) {
      action.run();
    } else {
      awaitingConfirmation.add(new Continuation(time, action));
    }
  }

  /** Asks for confirmation when the answer is no. */
  boolean confirmedAt(long time) {
    if (confirmedUntil > time) {
      return true;
    }
    effects.confirmLeadership();
    return false;
  }

  void onConfirmed(long until) {
    confirmedUntil = Math.max(confirmedUntil, until);
    runThrough(awaitingConfirmation, confirmedUntil - 1);
  }

  /** Returns the steps that were applied. */
  List<Step> onApplied() {
    List<Step> steps = steps(inFlight);
    applied = inFlight.get(inFlight.size() - 1).after();
    stepsApplied += steps.size();
    inFlight = List.of();
    lastApplied = steps.stream().filter(Step::hasCommit).map(Step::getCommit).toList();
    runThrough(awaitingApply, stepsApplied);
    return steps;
  }

  void proposeQueued() {
    if (!inFlight.isEmpty() || queued.isEmpty()) {
      return;
    }
    inFlight = new ArrayList<>();
    int bytes = 0;
    do {
      inFlight.add(queued.peek());
      bytes += queued.remove().step().getSerializedSize();
    } while (!queued.isEmpty() && bytes + queued.peek().step().getSerializedSize() <= ENTRY_BYTES);
    queuedBytes -= bytes;
    effects.propose(steps(inFlight));
  }

  /** Applied commits that follow an LSN; none if the change log no longer reaches back to it. */
  List<Commit> commitsAfter(long lsn) {
    if (!lastApplied.isEmpty() && lastApplied.get(0).getPreviousLsn() == lsn) {
      return lastApplied;
    }
    List<Commit> commits = ledger.firstCommitsAfter(lsn, ENTRY_BYTES);
    if (commits.isEmpty() || commits.get(0).getPreviousLsn() != lsn) {
      return List.of();
    }
    // The store runs ahead of this view by the entry in flight.
    return commits.stream().filter(commit -> commit.getLsn() <= applied.getLsn()).toList();
  }

  private static List<Step> steps(List<Queued> entry) {
    return entry.stream().map(Queued::step).toList();
  }

  private static void runThrough(Deque<Continuation> waiting, long reached) {
    while (!waiting.isEmpty() && waiting.peek().after() <= reached) {
      waiting.remove().action().run();
    }
  }
}
