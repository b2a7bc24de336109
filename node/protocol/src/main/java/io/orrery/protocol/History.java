package io.orrery.protocol;

import io.orrery.proto.log.EpochStart;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.Position;

/** Answers questions about a replica's log from the places where its epochs began. */
public final class History {
  /** An unplanned promotion starts at its epoch shifted this far, above every LSN before it. */
  private static final int EPOCH_SHIFT = 40;

  /** Keeps LSNs below 2^53, which the JavaScript SDK holds exactly. */
  public static final long MAX_EPOCH = (1L << (53 - EPOCH_SHIFT)) - 1;

  private History() {}

  static long firstLsnAfterLoss(long epoch) {
    return epoch << EPOCH_SHIFT;
  }

  /** The epoch of the last commit, or zero. */
  public static long epoch(ReplicaState state) {
    int count = state.getEpochsCount();
    return count == 0 ? 0 : state.getEpochs(count - 1).getEpoch();
  }

  public static Position position(ReplicaState state) {
    return Position.newBuilder().setEpoch(epoch(state)).setLsn(state.getLsn()).build();
  }

  /** The position of a commit that the log holds. */
  public static Position position(ReplicaState state, long lsn) {
    int index = state.getEpochsCount() - 1;
    while (index > 0 && state.getEpochs(index).getPreviousLsn() >= lsn) {
      index--;
    }
    return Position.newBuilder()
        .setEpoch(index < 0 ? 0 : state.getEpochs(index).getEpoch())
        .setLsn(lsn)
        .build();
  }

  public static boolean contains(ReplicaState state, Position position) {
    return position.getLsn() <= end(state, position.getEpoch());
  }

  /** Being further along does not prove that a log holds a position: failover drops a tail. */
  public static boolean discarded(ReplicaState state, Position position) {
    return position.getEpoch() < epoch(state) && !contains(state, position);
  }

  /** The last LSN that two logs share. */
  static long commonLsn(ReplicaState one, ReplicaState other) {
    long common = 0;
    for (EpochStart start : one.getEpochsList()) {
      common = Math.max(common, Math.min(end(one, start.getEpoch()), end(other, start.getEpoch())));
    }
    return common;
  }

  /** The last LSN that the log holds of an epoch, or zero if it holds none. */
  private static long end(ReplicaState state, long epoch) {
    long end = state.getLsn();
    for (int i = state.getEpochsCount() - 1; i >= 0; i--) {
      EpochStart start = state.getEpochs(i);
      if (start.getEpoch() == epoch) {
        return end;
      }
      end = start.getPreviousLsn();
    }
    return 0;
  }
}
