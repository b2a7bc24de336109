package io.orrery.replication.partition;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import io.orrery.protocol.PartitionProtocol;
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
  private final PendingWrites pending;
  private final ScriptRuns scripts;
  private final Evaluator evaluator;
  private final Supplier<Redirect> space;
  private final Deque<Write> held = new ArrayDeque<>();

  /** The last argument says whether there is room for a write: NONE, THROTTLED or DISK_FULL. */
  WritePath(
      PartitionProtocol protocol,
      PendingWrites pending,
      ScriptRuns scripts,
      Evaluator evaluator,
      Supplier<Redirect> space) {
    this.protocol = protocol;
    this.pending = pending;
    this.scripts = scripts;
    this.evaluator = evaluator;
    this.space = space;
  }

  void submit(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    enqueue(new Write(call, reply, Monotonic.now()));
  }

  /** Decides the writes that have arrived, in order, as far as they may be. */
  void advance() {
    pending.forgetThrough(protocol.applied().getLsn());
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
    if (held.size() < MAX_HELD) {
      held.add(write);
    } else {
      write.redirect(Redirect.THROTTLED);
    }
  }

  /** Returns NONE if the write is on its way to an answer, or else what stands in its way. */
  private Redirect attempt(Write write) {
    PartitionCall call = write.call();
    Redirect role = protocol.admitRetry();
    if (role != Redirect.NONE) {
      return role;
    }
    // Commits adopted from another region are not among the pending writes.
    if (History.epoch(protocol.applied()) < protocol.tail().getRule().getWriterSince()) {
      return Redirect.BUSY;
    }
    if (scripts.detains(write)) {
      return Redirect.NONE;
    }
    Outcome earlier = pending.outcome(call.getId());
    if (earlier != null) {
      protocol.awaitDurable(earlier.getLsn(), answer(write, earlier, earlier.getLsn()));
      return Redirect.NONE;
    }
    Redirect admission = admit(call);
    if (admission == Redirect.NONE && call.hasScript()) {
      scripts.add(write);
    } else if (admission == Redirect.NONE) {
      decide(write, evaluator.evaluate(call, pending));
    }
    return admission;
  }

  private Redirect admit(PartitionCall call) {
    Redirect admission = protocol.admitWrite();
    if (admission == Redirect.NONE) {
      admission = checkSession(call);
    }
    return admission == Redirect.NONE ? space.get() : admission;
  }

  /** Commits what a script has done, or says what stands in the way. */
  private Redirect conclude(Write write, Commit.Builder draft) {
    Redirect admission = admit(write.call());
    if (admission == Redirect.NONE) {
      for (Mutation.Builder mutation : draft.getMutationsBuilderList()) {
        mutation.getItemBuilder().setLsn(pending.lsn());
      }
      decide(write, draft);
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
    return call.getFailOnLostSession() && namesLostWrite(call)
        ? Redirect.SESSION_LOST
        : Redirect.NONE;
  }

  private boolean namesLostWrite(PartitionCall call) {
    for (Position position : call.getSessionList()) {
      if (History.discarded(protocol.tail(), position)) {
        return true;
      }
    }
    return false;
  }

  private void decide(Write write, Commit.Builder draft) {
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
    Outcome outcome = draft.getOutcome().toBuilder().setLsn(pending.lsn()).build();
    // An earlier attempt may still arrive, and must not succeed after its retry was refused.
    if (!changes && !call.getRetry()) {
      protocol.awaitRefusal(answer(write, outcome, protocol.tail().getLsn()));
      return;
    }
    Commit commit =
        protocol.append(
            draft
                .setRequest(call.getId())
                .setOutcome(KeptOutcomes.slim(outcome, draft.getMutationsList()))
                .setTimestampMillis(pending.nowMillis()));
    pending.add(commit);
    protocol.awaitDurable(commit.getLsn(), answer(write, outcome, commit.getLsn()));
  }

  // The position is the write's own. Later commits may be applied too, and may yet be lost.
  private Consumer<Redirect> answer(Write write, Outcome outcome, long lsn) {
    return verdict ->
        write
            .reply()
            .complete(
                verdict != Redirect.NONE
                    ? Replies.redirect(verdict)
                    : PartitionReply.newBuilder()
                        .setOutcome(outcome)
                        .setPosition(History.position(protocol.applied(), lsn))
                        .setSessionLost(namesLostWrite(write.call()))
                        .build());
  }
}
