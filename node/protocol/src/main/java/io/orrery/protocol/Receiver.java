package io.orrery.protocol;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Step;
import io.orrery.proto.peer.Ack;
import io.orrery.proto.peer.Append;
import io.orrery.proto.peer.CommitQuery;
import io.orrery.proto.peer.Commits;
import io.orrery.proto.peer.Freshness;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.proto.peer.RollbackOrder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leader's side of what other regions send it: appends, probes, rollbacks and copies. */
final class Receiver {
  private final Seat seat;
  private final LeaderLog log;
  private long globalLsn;
  private long freshAsOf;
  private long heardAt;
  private @Nullable Freshness awaited;

  Receiver(Seat seat, LeaderLog log) {
    this.seat = seat;
    this.log = log;
    heardAt = seat.now();
  }

  /** When a write region last sent anything, or else when this term began. */
  long heardAt() {
    return heardAt;
  }

  /** Every member holds the log up to here. */
  long globalLsn() {
    return globalLsn;
  }

  void raiseGlobal(long lsn) {
    globalLsn = Math.max(globalLsn, lsn);
  }

  /** This region has every write that had been acknowledged by this time. */
  long freshAsOf() {
    return freshAsOf;
  }

  /**
   * Handles a request.
   *
   * @param writerSince the epoch in which the newest write region known here was appointed
   */
  void onRequest(String from, RegionMessage request, long writerSince) {
    long fence = Math.max(log.tail().getFence(), writerSince);
    if (Steps.fenced(fence, request.getEpoch())) {
      seat.effects().send(from, answerTo(request).setEpoch(fence).build());
      return;
    }
    heardAt = seat.now();
    log.raiseFence(request.getEpoch());
    switch (request.getBodyCase()) {
      case APPEND -> onAppend(from, request);
      case QUERY -> onQuery(from, request);
      case ROLLBACK -> onRollback(from, request);
      case COPY -> onCopy(from, request);
      default -> answerWithState(from, request);
    }
  }

  private void onAppend(String from, RegionMessage request) {
    Append append = request.getAppend();
    if (append.getPreviousLsn() != log.tail().getLsn()
        || !log.continuedBy(append.getCommitsList())) {
      answerWithState(from, request);
      return;
    }
    for (Commit commit : append.getCommitsList()) {
      log.add(request.getEpoch(), commit);
    }
    ReplicaState reached = log.tail();
    // A region that is catching up is told of more than it has.
    raiseGlobal(Math.min(append.getGlobalLsn(), reached.getLsn()));
    log.afterApplied(() -> noteFreshness(append.getFreshness(), reached.getLsn()));
    answer(from, request, reply -> reply.setAck(ack(reached)));
  }

  private void noteFreshness(Freshness answer, long lsn) {
    if (answer.getAsker() == seat.id() && (awaited == null || answer.getLsn() <= lsn)) {
      awaited = answer;
    }
    if (awaited != null && awaited.getLsn() <= lsn) {
      freshAsOf = Math.max(freshAsOf, awaited.getAskedAt());
      awaited = null;
    }
  }

  private Ack ack(ReplicaState reached) {
    return Ack.newBuilder()
        .setLsn(reached.getLsn())
        .setCount(reached.getCount())
        .setQuestion(Freshness.newBuilder().setAsker(seat.id()).setAskedAt(seat.now()))
        .build();
  }

  private void onQuery(String from, RegionMessage request) {
    CommitQuery query = request.getQuery();
    answer(
        from,
        request,
        reply ->
            reply.setCommits(
                Commits.newBuilder()
                    .addAllCommits(
                        query.getFromEnd()
                            ? log.ledger()
                                .lastCommitsAfter(query.getAfterLsn(), LeaderLog.ENTRY_BYTES)
                            : log.commitsAfter(query.getAfterLsn()))));
  }

  private void onRollback(String from, RegionMessage request) {
    RollbackOrder order = request.getRollback();
    ReplicaState tail = log.tail();
    if (tail.getLsn() == order.getFromLsn() && tail.getTrimmedLsn() <= order.getTo().getLsn()) {
      log.add(
          Step.newBuilder().setSenderEpoch(request.getEpoch()).setRollback(order.getTo()).build());
      forgetAbove(order.getTo().getLsn());
    }
    answerWithState(from, request);
  }

  private void onCopy(String from, RegionMessage request) {
    CopyChunk chunk = request.getCopy().getChunk();
    ReplicaState tail = log.tail();
    boolean follows =
        chunk.getIndex() == 0
            ? tail.getLsn() == request.getCopy().getFromLsn()
            : tail.getCopyId() == chunk.getId() && tail.getCopyNextChunk() == chunk.getIndex();
    if (follows) {
      log.add(Step.newBuilder().setSenderEpoch(request.getEpoch()).setCopy(chunk).build());
      forgetAbove(0);
    }
    if (follows && !chunk.hasState()) {
      answer(from, request, reply -> reply.setAck(Ack.getDefaultInstance()));
    } else {
      answerWithState(from, request);
    }
  }

  private void forgetAbove(long lsn) {
    globalLsn = Math.min(globalLsn, lsn);
    freshAsOf = 0;
    awaited = null;
  }

  private void answerWithState(String from, RegionMessage request) {
    answer(from, request, reply -> reply.setState(log.applied()));
  }

  /**
   * Answers only for what is committed, and only as the confirmed leader: a deposed one might not
   * know that its region has since been fenced.
   */
  private void answer(String to, RegionMessage request, Consumer<RegionMessage.Builder> body) {
    RegionMessage.Builder reply = answerTo(request);
    long receivedAt = seat.now();
    log.afterApplied(
        () ->
            log.afterConfirmed(
                receivedAt,
                () -> {
                  body.accept(reply.setEpoch(log.tail().getFence()));
                  seat.effects().send(to, reply.build());
                }));
  }

  private RegionMessage.Builder answerTo(RegionMessage request) {
    return seat.message(0, request.getStream()).setSentAt(request.getSentAt());
  }
}
