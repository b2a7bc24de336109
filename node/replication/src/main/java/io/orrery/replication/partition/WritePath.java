package io.orrery.replication.partition;

import io.orrery.proto.log.Commit;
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

  private record Write(
      PartitionCall call, CompletableFuture<PartitionReply> reply, long arrivedAt) {}

  private final PartitionProtocol protocol;
  private final PendingWrites pending;
  private final Evaluator evaluator;
  private final Supplier<Redirect> space;
  private final Deque<Write> held = new ArrayDeque<>();

  /** The last argument says whether there is room for a write: NONE, THROTTLED or DISK_FULL. */
  WritePath(
      PartitionProtocol protocol,
      PendingWrites pending,
      Evaluator evaluator,
      Supplier<Redirect> space) {
    this.protocol = protocol;
    this.pending = pending;
    this.evaluator = evaluator;
    this.space = space;
  }

  void submit(PartitionCall call, CompletableFuture<PartitionReply> reply) {
    enqueue(new Write(call, reply, Monotonic.now()));
  }

  /** Decides the writes that have arrived, in order, as far as they may be. */
  void advance() {
    pending.forgetThrough(protocol.applied().getLsn());
    while (!held.isEmpty()) {
      Write write = held.peek();
      Redirect obstacle = attempt(write);
      if (obstacle == Redirect.THROTTLED && Monotonic.now() - write.arrivedAt() < HOLD_NANOS) {
        return;
      }
      held.remove();
      if (obstacle != Redirect.NONE) {
        write.reply().complete(Replies.redirect(obstacle));
      }
    }
  }

  void close() {
    held.forEach(write -> write.reply().complete(Replies.redirect(Redirect.NOT_LEADER)));
    held.clear();
  }

  private void enqueue(Write write) {
    if (held.size() < MAX_HELD) {
      held.add(write);
    } else {
      write.reply().complete(Replies.redirect(Redirect.THROTTLED));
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
    Outcome earlier = pending.outcome(call.getId());
    if (earlier != null) {
      protocol.awaitDurable(earlier.getLsn(), answer(write, earlier));
      return Redirect.NONE;
    }
    Redirect admission = protocol.admitWrite();
    if (admission == Redirect.NONE) {
      admission = checkSession(call);
    }
    if (admission == Redirect.NONE) {
      admission = space.get();
    }
    if (admission == Redirect.NONE) {
      decide(write);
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

  private void decide(Write write) {
    PartitionCall call = write.call();
    Commit.Builder draft = evaluator.evaluate(call, pending);
    Outcome outcome = draft.getOutcome().toBuilder().setLsn(pending.lsn()).build();
    // An earlier attempt may still arrive, and must not succeed after its retry was refused.
    if (outcome.getStatus() >= 400 && !call.getRetry()) {
      protocol.awaitRefusal(answer(write, outcome));
      return;
    }
    Commit commit =
        protocol.append(
            draft
                .setRequest(call.getId())
                .setOutcome(outcome)
                .setTimestampMillis(pending.nowMillis()));
    pending.add(commit);
    protocol.awaitDurable(commit.getLsn(), answer(write, outcome));
  }

  private Consumer<Redirect> answer(Write write, Outcome outcome) {
    return verdict ->
        write
            .reply()
            .complete(
                verdict != Redirect.NONE
                    ? Replies.redirect(verdict)
                    : PartitionReply.newBuilder()
                        .setOutcome(outcome)
                        .setPosition(History.position(protocol.applied()))
                        .setSessionLost(namesLostWrite(write.call()))
                        .build());
  }
}
