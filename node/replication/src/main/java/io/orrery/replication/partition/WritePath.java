package io.orrery.replication.partition;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.protocol.ReadDemand;
import io.orrery.replication.Monotonic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Takes a write from its arrival at the leader to its answer. It runs in the replica's mailbox. */
final class WritePath {
  /** How long a write waits for a lagging member before it is throttled. */
  private static final long HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final int MAX_HELD = 4096;

  private final PartitionProtocol protocol;
  private final PendingWrites confirmed;
  private final PendingWrites tentative;
  private final ScriptRuns scripts;
  private final Evaluator evaluator;
  private final Supplier<Redirect> space;
  private final Runnable poke;
  private final Deque<Write> held = new ArrayDeque<>();
  private int awaitingSession;

  /** The supplier says whether there is room for a write: NONE, THROTTLED or DISK_FULL. */
  WritePath(
      PartitionProtocol protocol,
      PendingWrites confirmed,
      ScriptRuns scripts,
      Evaluator evaluator,
      Supplier<Redirect> space,
      Runnable poke) {
    this.protocol = protocol;
    this.confirmed = confirmed;
    this.scripts = scripts;
    this.evaluator = evaluator;
    this.space = space;
    this.poke = poke;
    tentative = confirmed.tentativeTwin();
  }

  void submit(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    enqueue(new Write(call, reply, Monotonic.now()));
  }

  /** Decides the writes that have arrived, in order, as far as they may be. */
  void advance() {
    confirmed.forgetApplied();
    tentative.forgetApplied();
    scripts.collect(this::conclude).forEach(held::addFirst);
    while (!held.isEmpty()) {
      Write write = held.peek();
      Redirect obstacle = attempt(write);
      if (obstacle == Redirect.THROTTLED && Monotonic.now() - write.arrivedAt() < HOLD_NANOS) {
        break;
      }
      held.remove();
      if (obstacle != Redirect.NONE) {
        write.redirect(obstacle);
      }
    }
    scripts.start();
  }

  void close() {
    held.addAll(scripts.abandon());
    held.forEach(write -> write.redirect(Redirect.NOT_LEADER));
    held.clear();
  }

  private void enqueue(Write write) {
    if (held.size() + awaitingSession < MAX_HELD) {
      held.add(write);
    } else {
      write.redirect(Redirect.THROTTLED);
    }
  }

  private PendingWrites laneOf(PartitionCall call) {
    return call.getAllowTentative() && protocol.tentative().active() ? tentative : confirmed;
  }

  /** Returns NONE if the write is on its way to an answer, or else what stands in its way. */
  private Redirect attempt(Write write) {
    PartitionCall call = write.call();
    PendingWrites lane = laneOf(call);
    Redirect role = role(lane);
    if (role != Redirect.NONE) {
      return role;
    }
    if (scripts.detains(write)) {
      return Redirect.NONE;
    }
    Outcome earlier = lane.outcome(call.getId());
    if (earlier != null) {
      acknowledge(write, lane, earlier);
      return Redirect.NONE;
    }
    if (awaitsSession(write, lane)) {
      return Redirect.NONE;
    }
    Redirect admission = admit(call, lane);
    if (admission == Redirect.NONE && call.hasScript()) {
      scripts.add(write, lane);
    } else if (admission == Redirect.NONE) {
      decide(write, lane, evaluator.evaluate(call, lane));
    }
    return admission;
  }

  /** NONE if the lane shows every write that this leader has taken. */
  private Redirect role(PendingWrites lane) {
    if (lane.tentative()) {
      return confirmed.isEmpty() ? Redirect.NONE : Redirect.BUSY;
    }
    Redirect role = protocol.admitRetry();
    // Commits adopted from another region are not among the pending writes.
    return role == Redirect.NONE
            && History.epoch(protocol.applied()) < protocol.tail().getRule().getWriterSince()
        ? Redirect.BUSY
        : role;
  }

  /**
   * Sets a write aside until this region has what its session has seen in others. An official SDK
   * could never write again if that were demanded of a region out of reach.
   */
  private boolean awaitsSession(Write write, PendingWrites lane) {
    for (Position position : write.call().getSessionList()) {
      if (lacks(lane, position)
          && (write.call().getFailOnLostSession() || !protocol.tentative().outOfReach(position))) {
        awaitingSession++;
        protocol.awaitRead(
            new ReadDemand(ConsistencyLevel.SESSION, position, false),
            verdict -> {
              awaitingSession--;
              if (verdict == Redirect.NONE) {
                enqueue(write);
                poke.run();
              } else {
                write.redirect(
                    verdict == Redirect.SESSION_LOST && !write.call().getFailOnLostSession()
                        ? Redirect.BUSY
                        : verdict);
              }
            });
        return true;
      }
    }
    return false;
  }

  /** The write region has the whole log, so it can lack only another region's tentative write. */
  private boolean lacks(PendingWrites lane, Position position) {
    return lane.tentative()
        ? !History.contains(protocol.applied(), position)
        : position.getOrigin() != 0 && !History.contains(protocol.tail(), position);
  }

  private Redirect admit(PartitionCall call, PendingWrites lane) {
    Redirect admission = lane.tentative() ? protocol.tentative().admit() : protocol.admitWrite();
    if (admission == Redirect.NONE && !lane.tentative()) {
      admission = checkSession(call);
    }
    return admission == Redirect.NONE ? space.get() : admission;
  }

  /** Commits what a script has done, or says what stands in the way. */
  private Redirect conclude(Write write, PendingWrites lane, Commit.Builder draft) {
    Redirect admission =
        lane.equals(laneOf(write.call())) ? admit(write.call(), lane) : Redirect.BUSY;
    if (admission == Redirect.NONE) {
      for (Mutation.Builder mutation : draft.getMutationsBuilderList()) {
        mutation.getItemBuilder().setLsn(lane.lsn());
      }
      decide(write, lane, draft);
    }
    return admission;
  }

  // A token ahead of this epoch's own log came from another container of the same name, and is
  // ignored. One from a later epoch means that this region may have been replaced.
  private Redirect checkSession(PartitionCall call) {
    for (Position position : call.getSessionList()) {
      if (position.getEpoch() > History.epoch(protocol.tail())) {
        return Redirect.SESSION_AHEAD;
      }
    }
    return call.getFailOnLostSession() && namesLostWrite(call, confirmed)
        ? Redirect.SESSION_LOST
        : Redirect.NONE;
  }

  private boolean namesLostWrite(PartitionCall call, PendingWrites lane) {
    for (Position position : call.getSessionList()) {
      if (lacks(lane, position) || History.discarded(protocol.tail(), position)) {
        return true;
      }
    }
    return false;
  }

  private void decide(Write write, PendingWrites lane, Commit.Builder draft) {
    if (draft.getOutcome().getStatus() == 429) {
      write.throttle(draft.getOutcome());
      return;
    }
    if (draft.getOutcome().getStatus() == 503) {
      write.redirect(Redirect.BUSY);
      return;
    }
    PartitionCall call = write.call();
    boolean changes =
        draft.getMutationsCount() > 0
            || draft.getResolvedCount() > 0
            || draft.getDigest()
            || draft.getFlush();
    Outcome outcome =
        draft.getOutcome().toBuilder()
            .setLsn(lane.lsn())
            .setSequence(lane.tentative() ? protocol.tentative().nextSequence() : 0)
            .build();
    // An earlier attempt may still arrive, and must not succeed after its retry was refused.
    if (!changes && !call.getRetry()) {
      protocol.awaitRefusal(
          lane.tentative(), answer(write, lane, outcome, protocol.tail().getLsn()));
      return;
    }
    draft
        .setRequest(call.getId())
        .setOutcome(KeptOutcomes.slim(outcome, draft.getMutationsList()))
        .setTimestampMillis(lane.nowMillis());
    lane.add(lane.tentative() ? protocol.tentative().append(draft) : protocol.append(draft));
    acknowledge(write, lane, outcome);
  }

  private void acknowledge(Write write, PendingWrites lane, Outcome outcome) {
    if (lane.tentative()) {
      protocol.tentative().awaitDurable(outcome.getSequence(), answer(write, lane, outcome, 0));
    } else {
      long lsn = outcome.getLsn() != 0 ? outcome.getLsn() : protocol.tail().getLsn();
      protocol.awaitDurable(lsn, answer(write, lane, outcome, lsn));
    }
  }

  // The position is the write's own. Later commits may be applied too, and may yet be lost.
  private Consumer<Redirect> answer(Write write, PendingWrites lane, Outcome outcome, long lsn) {
    boolean sessionLost = namesLostWrite(write.call(), lane);
    return verdict -> {
      ReplicaState applied = protocol.applied();
      write
          .reply()
          .complete(
              verdict != Redirect.NONE
                  ? Replies.redirect(verdict)
                  : Replies.at(
                          PartitionReply.newBuilder(),
                          applied,
                          lane.tentative() ? applied.getLsn() : lsn)
                      .setOutcome(outcome)
                      .setSessionLost(sessionLost)
                      .build());
    };
  }
}
