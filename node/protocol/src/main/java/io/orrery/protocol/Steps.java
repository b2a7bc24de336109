package io.orrery.protocol;

import static com.google.common.base.Preconditions.checkState;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.EpochStart;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.log.Step;

/**
 * What a step does to a replica's state. A leader looks ahead with this, and every replica applies
 * with it, so the two cannot disagree.
 */
public final class Steps {
  private Steps() {}

  /** Fencing: a region that has heard from a newer epoch takes nothing from an older one. */
  public static boolean fenced(long fence, long senderEpoch) {
    return senderEpoch < fence;
  }

  /**
   * Returns the state after a step.
   *
   * @throws IllegalStateException if the step does not follow from this state
   */
  public static ReplicaState next(ReplicaState state, Step step) {
    checkState(
        !fenced(state.getFence(), step.getSenderEpoch()),
        "a step from epoch %s after fence %s",
        step.getSenderEpoch(),
        state.getFence());
    ReplicaState.Builder next =
        switch (step.getActionCase()) {
          case COMMIT -> commit(state, step.getCommit());
          case ROLLBACK -> rollBack(state, step.getRollback());
          case COPY -> copy(state, step.getCopy());
          case TENTATIVE -> Outboxes.add(state, step.getTentative());
          case TRIM_THROUGH -> state.toBuilder().setTrimmedLsn(step.getTrimThrough());
          case ACTION_NOT_SET -> state.toBuilder();
        };
    return next.setFence(Math.max(state.getFence(), step.getSenderEpoch())).build();
  }

  /** The number of item-changing commits before this one. */
  public static long countBefore(Commit commit) {
    return commit.getCount() - (commit.getMutationsCount() > 0 ? 1 : 0);
  }

  private static ReplicaState.Builder commit(ReplicaState state, Commit commit) {
    checkState(
        commit.getPreviousLsn() == state.getLsn() && state.getCopyId() == 0,
        "commit %s does not follow %s",
        commit.getLsn(),
        state.getLsn());
    ReplicaState.Builder next =
        state.toBuilder()
            .setLsn(commit.getLsn())
            .setCount(commit.getCount())
            .setGeneration(commit.getGeneration());
    if (commit.getEpoch() > History.epoch(state)) {
      next.addEpochs(
          EpochStart.newBuilder()
              .setEpoch(commit.getEpoch())
              .setPreviousLsn(state.getLsn())
              .addAllOrigins(Topologies.origins(commit.getRule())));
    }
    if (commit.hasRule()) {
      next.setRule(commit.getRule());
    }
    if (commit.hasVerdict()) {
      Outboxes.decide(next, commit);
    }
    for (Mutation mutation : commit.getMutationsList()) {
      long number = mutation.getItem().getNumber();
      if (!Outboxes.isTentativeNumber(number)) {
        next.setLastItemNumber(Math.max(next.getLastItemNumber(), number));
      }
    }
    return next;
  }

  // The rule is forgotten rather than restored: the next commit begins an epoch and brings one.
  private static ReplicaState.Builder rollBack(ReplicaState state, Rollback to) {
    checkState(
        to.getLsn() >= state.getTrimmedLsn() && to.getLsn() < state.getLsn(),
        "cannot roll back from %s to %s",
        state.getLsn(),
        to.getLsn());
    ReplicaState.Builder next = state.toBuilder();
    to.getVerdictsList().forEach(first -> Outboxes.undecide(next, first));
    return next.setLsn(to.getLsn())
        .setCount(to.getCount())
        .clearRule()
        .clearEpochs()
        .addAllEpochs(
            state.getEpochsList().stream()
                .filter(start -> start.getPreviousLsn() < to.getLsn())
                .toList());
  }

  private static ReplicaState.Builder copy(ReplicaState state, CopyChunk chunk) {
    ReplicaState.Builder next =
        chunk.hasState()
            ? chunk.getState().toBuilder().setTrimmedLsn(chunk.getState().getLsn()).clearOutbox()
            : ReplicaState.newBuilder()
                .setCopyId(chunk.getId())
                .setCopyNextChunk(chunk.getIndex() + 1);
    return state.hasOutbox()
        ? next.setOutbox(Outboxes.afterCopy(state.getOutbox(), chunk.getState()))
        : next;
  }
}
