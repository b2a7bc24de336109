package io.orrery.protocol.sim;

import static io.orrery.proto.api.ConsistencyLevel.SESSION;
import static io.orrery.protocol.sim.Scheduler.MILLI;

import io.orrery.proto.api.Policy;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.protocol.History;
import io.orrery.protocol.ReadDemand;
import io.orrery.protocol.sim.Coverage.Path;
import io.orrery.protocol.sim.Promises.Arrival;
import org.jspecify.annotations.Nullable;

/** One client's write, and what a leader does with each attempt at it. */
final class Write {
  private static final int MAX_HOLDS = 5;

  private final Cluster cluster;
  private final Session session;
  private final int item;
  private final boolean conditional;
  private final Entry token;
  private final RequestId id;
  private int attempts;
  private boolean answered;
  private @Nullable Entry outcome;

  /** A conditional write is refused if the item has changed since the session's token. */
  Write(Cluster cluster, Session session, int item, boolean conditional) {
    this.cluster = cluster;
    this.session = session;
    this.item = item;
    this.conditional = conditional;
    token = session.token();
    id = RequestId.newBuilder().setLow(cluster.nextId()).build();
  }

  boolean answered() {
    return answered;
  }

  /** The commit that was acknowledged, if any was. */
  @Nullable Entry outcome() {
    return outcome;
  }

  /** Sends an attempt to a region. Every attempt but the first is flagged as a retry. */
  void attempt(Place place, long delay) {
    boolean retry = attempts++ > 0;
    cluster.call(place, session.partition, delay, leader -> arrive(leader, retry, 0));
  }

  private void arrive(Leader leader, boolean retry, int holds) {
    if (leader.protocol.admitRetry() != Redirect.NONE) {
      return;
    }
    Commit earlier = earlierOutcome(leader);
    if (earlier != null) {
      replay(leader, earlier);
    } else if (!History.contains(leader.protocol.tail(), token.position())) {
      awaitToken(leader, retry, holds);
    } else {
      Redirect admission = leader.protocol.admitWrite();
      if (admission == Redirect.NONE) {
        evaluate(leader, retry);
      } else if (admission == Redirect.THROTTLED && holds < MAX_HOLDS) {
        cluster.coverage.hit(Path.THROTTLED_WRITE);
        leader.after(60 * MILLI, () -> arrive(leader, retry, holds + 1));
      }
    }
  }

  private @Nullable Commit earlierOutcome(Leader leader) {
    for (Commit commit : leader.pending) {
      if (commit.getRequest().getLow() == id.getLow()) {
        return commit;
      }
    }
    Entry applied = leader.store().head().outcomeOf(id);
    return applied == null ? null : applied.commit;
  }

  private void replay(Leader leader, Commit earlier) {
    boolean inherited = cluster.appointments.writerIn(earlier.getEpoch()) != leader.node.place;
    cluster.coverage.hit(inherited ? Path.REPLAYED_ACROSS_FAILOVER : Path.REPLAYED_ANSWER);
    acknowledgeWhenDurable(leader, earlier);
  }

  private void awaitToken(Leader leader, boolean retry, int holds) {
    leader.protocol.awaitRead(
        new ReadDemand(SESSION, token.position(), true),
        verdict -> {
          if (verdict == Redirect.NONE) {
            leader.after(0, () -> arrive(leader, retry, holds));
          } else if (verdict == Redirect.SESSION_LOST) {
            session.onLost(token, leader.store().head());
            answered = true;
          }
        });
  }

  private void evaluate(Leader leader, boolean retry) {
    long current = leader.currentLsn(item);
    boolean refused = conditional && current != token.item(item).lsn();
    if (refused && !retry) {
      refuse(leader);
      return;
    }
    Commit.Builder draft =
        Commit.newBuilder().setRequest(id).setTimestampMillis(cluster.scheduler.now() / MILLI);
    if (!refused) {
      // The item's LSN field carries the version replaced, for the commit tree to check.
      draft.addMutations(
          Mutation.newBuilder().setItem(Item.newBuilder().setNumber(item).setLsn(current)));
    }
    Commit commit = leader.protocol.append(draft);
    leader.pending.add(commit);
    acknowledgeWhenDurable(leader, commit);
  }

  // A refusal is a read of the log as it stood, pending writes included.
  private void refuse(Leader leader) {
    Arrival arrival = cluster.promises.arrival(session.partition);
    long seen = leader.protocol.tail().getLsn();
    Policy before = promise(leader);
    leader.protocol.awaitRefusal(
        false,
        verdict -> {
          if (verdict != Redirect.NONE) {
            return;
          }
          answered = true;
          cluster.coverage.hit(Path.REFUSAL);
          Entry log = cluster.tree(session.partition).at(seen);
          session.onServed(token, log);
          if (before.getLevel() == promise(leader).getLevel()) {
            switch (before.getLevel()) {
              case STRONG -> cluster.promises.onStrongRead(arrival, log, item);
              case BOUNDED_STALENESS ->
                  cluster.promises.onBoundedReadInWriteRegion(arrival, log, item);
              default -> {}
            }
          }
        });
  }

  private void acknowledgeWhenDurable(Leader leader, Commit commit) {
    leader.protocol.awaitDurable(
        commit.getLsn(),
        verdict -> {
          if (verdict != Redirect.NONE) {
            return;
          }
          Entry entry = cluster.tree(session.partition).at(commit.getLsn());
          Invariant.AN_LSN_NAMES_ONE_COMMIT.require(
              entry.commit.equals(commit), () -> "acknowledged another commit than " + entry);
          cluster.scheduler.trace(() -> leader.node + " acknowledges " + entry);
          answered = true;
          outcome = entry;
          cluster.promises.onAcknowledged(session.partition, entry, promise(leader));
          session.onServed(token, entry);
        });
  }

  private static Policy promise(Leader leader) {
    return leader.protocol.tail().getRule().getPromised();
  }
}
