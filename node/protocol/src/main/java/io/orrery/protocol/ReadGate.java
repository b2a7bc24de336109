package io.orrery.protocol;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.peer.PartitionReply.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds a read until the leader can keep the promise of its level, or says where else to ask. */
final class ReadGate {
  /** How long a region waits to catch up with a session token before the write region is asked. */
  private static final long CATCH_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** What the gate needs to know of the leader. */
  interface Standing {
    /** Null unless this region writes and its turn has begun. */
    @Nullable Writer writer();

    /** This region has been appointed but does not write yet. */
    boolean takingOver();

    /** Until when the region may serve the level from its own replica, given a confirmed leader. */
    long localUntil(ConsistencyLevel level);
  }

  private record Held(
      ReadDemand demand, long arrivedAt, long deadline, Consumer<Redirect> verdict) {}

  private final LeaderLog log;
  private final Standing standing;
  private List<Held> held = new ArrayList<>();

  ReadGate(LeaderLog log, Standing standing) {
    this.log = log;
    this.standing = standing;
  }

  void admit(ReadDemand demand, long now, long deadline, Consumer<Redirect> verdict) {
    consider(new Held(demand, now, deadline, verdict), now);
  }

  void reconsider(long now) {
    if (!held.isEmpty()) {
      List<Held> before = held;
      held = new ArrayList<>();
      before.forEach(read -> consider(read, now));
    }
  }

  void close() {
    held.forEach(read -> read.verdict().accept(Redirect.NOT_LEADER));
    held.clear();
  }

  private void consider(Held read, long now) {
    Redirect verdict = decide(read, now);
    if (verdict != null) {
      read.verdict().accept(verdict);
    } else if (now >= read.deadline()) {
      read.verdict().accept(Redirect.BUSY);
    } else {
      held.add(read);
    }
  }

  /** Null means wait. */
  private @Nullable Redirect decide(Held read, long now) {
    ReadDemand demand = read.demand();
    if (standing.takingOver()) {
      return null;
    }
    Writer writer = standing.writer();
    if (log.copying() || (writer == null && demand.writerOnly())) {
      return Redirect.NOT_WRITE_REGION;
    }
    if (!log.confirmedAt(read.arrivedAt())) {
      return null;
    }
    // The store may already show a rollback that is in the tail.
    boolean inTail = History.contains(log.tail(), demand.session());
    if (!inTail || !History.contains(log.applied(), demand.session())) {
      if (writer == null) {
        return now - read.arrivedAt() < CATCH_UP_NANOS ? null : Redirect.NOT_WRITE_REGION;
      }
      if (inTail) {
        return null;
      }
      if (writer.hasLost(demand.session())) {
        return Redirect.SESSION_LOST;
      }
      // A tentative write may yet arrive.
      return demand.session().getOrigin() == 0 ? Redirect.SESSION_AHEAD : null;
    }
    if (standing.localUntil(demand.level()) > read.arrivedAt()) {
      return Redirect.NONE;
    }
    if (writer == null) {
      return Redirect.NOT_WRITE_REGION;
    }
    return !writer.sealed() && writer.membersUnfencedAt(read.arrivedAt()) ? Redirect.NONE : null;
  }
}
