package io.orrery.protocol;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import java.util.concurrent.TimeUnit;

/** Gives each entry of the conflicts feed a position of its own. */
public final class Conflicts {
  /** Lower indexes are for a commit's own mutations, should a failover lose it. */
  private static final int REJECTED = 100_000_000;

  private static final int DISPLACED = 200_000_000;

  private Conflicts() {}

  /** The write that a commit's mutation made, now that a failover has lost it. */
  static Conflict lost(Commit commit, int mutation) {
    return at(commit, mutation)
        .setLost(commit.getMutations(mutation).toBuilder().clearDisplaces())
        .build();
  }

  /** The concurrent write that a commit's mutation overwrote. */
  public static Conflict displaced(Commit commit, int mutation, Item loser) {
    Mutation winner = commit.getMutations(mutation);
    return at(commit, DISPLACED + mutation)
        .setState(Conflict.State.SETTLED)
        .setLost(
            Mutation.newBuilder()
                .setKind(
                    winner.getKind() == Mutation.Kind.REPLACE
                        ? Mutation.Kind.REPLACE
                        : Mutation.Kind.CREATE)
                .setEpk(winner.getEpk())
                .setIdBytes(winner.getIdBytes())
                .setItem(loser))
        .build();
  }

  /** Gives the writes that a verdict rejects their positions, once its own is known. */
  static void place(Commit.Builder verdict, long epoch, long lsn) {
    for (int i = 0; i < verdict.getConflictsCount(); i++) {
      verdict
          .getConflictsBuilder(i)
          .setEpoch(epoch)
          .setLsn(lsn)
          .setIndex(REJECTED + i)
          .setTimestamp(TimeUnit.MILLISECONDS.toSeconds(verdict.getTimestampMillis()));
    }
  }

  private static Conflict.Builder at(Commit commit, int index) {
    return Conflict.newBuilder()
        .setEpoch(commit.getEpoch())
        .setLsn(commit.getLsn())
        .setIndex(index)
        .setTimestamp(TimeUnit.MILLISECONDS.toSeconds(commit.getTimestampMillis()));
  }
}
