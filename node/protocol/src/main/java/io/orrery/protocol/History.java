package io.orrery.protocol;

import io.orrery.proto.api.Membership;
import io.orrery.proto.log.EpochStart;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.Position;
import java.util.List;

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
    return position.getLsn()
        <= (position.getOrigin() == 0
            ? end(state, position.getEpoch())
            : Outboxes.reflected(state, position.getOrigin()));
  }

  /** How far a replica reflects each origin, for a session token of this epoch. */
  public static List<Position> counters(ReplicaState state, long epoch) {
    for (int i = state.getEpochsCount() - 1; i >= 0; i--) {
      EpochStart start = state.getEpochs(i);
      if (start.getEpoch() == epoch && start.getOriginsCount() > 0) {
        return start.getOriginsList().stream()
            .map(
                origin ->
                    Position.newBuilder()
                        .setOrigin(origin)
                        .setLsn(Outboxes.reflected(state, origin))
                        .build())
            .toList();
      }
      if (start.getEpoch() <= epoch) {
        break;
      }
    }
    return List.of();
  }

  /**
   * Being further along does not prove that a log holds a position: failover drops a tail. A
   * tentative write counts as lost for as long as its region is not a member.
   */
  public static boolean discarded(ReplicaState state, Position position) {
    if (contains(state, position)) {
      return false;
    }
    boolean older = position.getEpoch() < epoch(state);
    return position.getOrigin() == 0
        ? older
        : Topologies.region(state.getRule(), position.getOrigin())
            .map(region -> region.getMembership() == Membership.OUT)
            .orElse(older);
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
