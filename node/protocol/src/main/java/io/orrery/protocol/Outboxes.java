package io.orrery.protocol;

import static com.google.common.base.Preconditions.checkState;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mark;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outbox;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Verdict;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The part of a replica's state that concerns tentative writes. */
public final class Outboxes {
  /** A region counts its commits, and the items that they create, in this many bits. */
  public static final int COUNT_BITS = 36;

  private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;

  /** The highest bit that a _rid holds. It keeps the hub's item numbers apart from the others'. */
  private static final long TENTATIVE_NUMBER = 1L << 59;

  private Outboxes() {}

  /** How many of the region's own commits await a verdict. */
  public static long backlog(ReplicaState state) {
    return state.getOutbox().getLast() - state.getOutbox().getSettled();
  }

  /** Whether a commit is the verdict on the oldest of them. */
  public static boolean settles(Outbox outbox, Commit commit) {
    return commit.hasVerdict()
        && commit.getVerdict().getOrigin() == outbox.getOrigin()
        && commit.getVerdict().getSequence() == outbox.getSettled() + 1;
  }

  static Mark mark(ReplicaState state, int origin) {
    return state.getMarksOrDefault(origin, Mark.getDefaultInstance());
  }

  /** How far a replica's items reflect the commits of an origin, or the verdicts on them. */
  static long reflected(ReplicaState state, int origin) {
    Outbox outbox = state.getOutbox();
    long own = outbox.getOrigin() != origin || hidden(state) ? 0 : outbox.getLast();
    return Math.max(own, mark(state, origin).getSequence());
  }

  /** After a whole copy, some commits of the outbox do not show until they are confirmed. */
  static boolean hidden(ReplicaState state) {
    return state.getOutbox().getSettled() < state.getOutbox().getHiddenThrough();
  }

  /** A replica set that starts again has a higher group, and so never repeats a sequence number. */
  static long nextSequence(ReplicaState state, long group) {
    long last = state.getOutbox().getLast();
    return 1 + (last != 0 ? last : group << COUNT_BITS);
  }

  /** Below the number of the next item that a Raft group creates tentatively. */
  static long lastItemNumber(ReplicaState state, long group) {
    return TENTATIVE_NUMBER
        | ((group << COUNT_BITS) & (TENTATIVE_NUMBER - 1))
        | state.getOutbox().getCreated();
  }

  static boolean isTentativeNumber(long number) {
    return number >= TENTATIVE_NUMBER;
  }

  static ReplicaState.Builder add(ReplicaState state, Commit tentative) {
    Outbox.Builder outbox = state.getOutbox().toBuilder();
    if (outbox.getLast() == 0) {
      long start = tentative.getLsn() - 1;
      outbox.setOrigin(tentative.getOrigin()).setFloor(start).setSettled(start).setLast(start);
    }
    checkState(
        tentative.getLsn() == outbox.getLast() + 1 && state.getCopyId() == 0,
        "tentative commit %s does not follow %s",
        tentative.getLsn(),
        outbox.getLast());
    for (Mutation mutation : tentative.getMutationsList()) {
      if (mutation.getKind() == Mutation.Kind.CREATE) {
        outbox.setCreated(
            Math.max(outbox.getCreated(), mutation.getItem().getNumber() & COUNT_MASK));
      }
    }
    return state.toBuilder().setOutbox(outbox.setLast(tentative.getLsn()));
  }

  static void decide(ReplicaState.Builder state, Commit commit) {
    Verdict verdict = commit.getVerdict();
    Mark.Builder mark = verdict.getPrevious().toBuilder();
    if (verdict.getSequence() != mark.getSequence() + 1) {
      mark.setSkippedThrough(verdict.getSequence() - 1);
    }
    state.putMarks(verdict.getOrigin(), mark.setSequence(verdict.getSequence()).build());
    if (settles(state.getOutbox(), commit)) {
      state.getOutboxBuilder().setSettled(verdict.getSequence());
    }
  }

  /** Takes back a verdict and all later ones of its origin. Their commits await new ones. */
  static void undecide(ReplicaState.Builder state, Verdict first) {
    state.putMarks(first.getOrigin(), first.getPrevious());
    Outbox outbox = state.getOutbox();
    if (first.getOrigin() == outbox.getOrigin()) {
      state.getOutboxBuilder().setSettled(Math.max(outbox.getFloor(), first.getSequence() - 1));
    }
  }

  /**
   * The outbox that a region keeps when a whole copy, perhaps with verdicts, replaces its items.
   */
  static Outbox afterCopy(Outbox outbox, ReplicaState copied) {
    long settled = Math.max(outbox.getSettled(), mark(copied, outbox.getOrigin()).getSequence());
    return outbox.toBuilder()
        .setFloor(settled)
        .setSettled(settled)
        .setHiddenThrough(outbox.getLast())
        .build();
  }

  /** Whether a log has certainly decided the commit that another, lost log gave this verdict on. */
  static boolean decidedAgain(ReplicaState state, Verdict lost) {
    Mark mark = mark(state, lost.getOrigin());
    return mark.getSkippedThrough() < lost.getSequence()
        && lost.getSequence() <= mark.getSequence();
  }

  static List<Verdict> firstVerdicts(List<Commit> commits) {
    Map<Integer, Verdict> first = new TreeMap<>();
    for (Commit commit : commits) {
      if (commit.hasVerdict()) {
        first.putIfAbsent(commit.getVerdict().getOrigin(), commit.getVerdict());
      }
    }
    return List.copyOf(first.values());
  }
}
