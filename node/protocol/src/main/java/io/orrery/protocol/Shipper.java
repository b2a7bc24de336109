package io.orrery.protocol;

import io.orrery.proto.api.Nothing;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.Rollback;
import io.orrery.proto.peer.Ack;
import io.orrery.proto.peer.Append;
import io.orrery.proto.peer.CommitQuery;
import io.orrery.proto.peer.Freshness;
import io.orrery.proto.peer.Position;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.proto.peer.RollbackOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Brings one other region's log into step with the writer's, and keeps it there. */
final class Shipper {
  private enum Phase {
    /** Asking where the region is. */
    PROBING,
    STREAMING,
    /** Moving the region's lost writes to the conflicts feed, last first, and rolling them back. */
    RECLAIMING,
    /** Sending everything, because the change log does not reach back far enough. */
    COPYING
  }

  private record Sent(long at, int bytes) {}

  private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Longer, because a copy that is given up starts again from nothing. */
  private static final long COPY_SILENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final int WINDOW_MESSAGES = 256;
  private static final int WINDOW_BYTES = 8 << 20;

  private final String region;
  private final Writer writer;
  private final Seat seat;
  private final LeaderLog log;
  private final Deque<Sent> unanswered = new ArrayDeque<>();
  private Phase phase = Phase.PROBING;
  private long stream;
  private int unansweredBytes;
  private long lastSentAt;
  private long lastHeardAt;
  private long roundTrip;
  private long sentLsn;
  private long sentGlobalLsn;
  private long ackedLsn;
  private long ackedCount;
  private long progressAt;
  private long heardAsOf;
  private boolean needsCopy;
  private @Nullable Freshness question;
  private long questionAt;
  private @Nullable Freshness answer;
  private @Nullable CopySender copy;

  Shipper(String region, Writer writer, Seat seat, LeaderLog log) {
    this.region = region;
    this.writer = writer;
    this.seat = seat;
    this.log = log;
    this.progressAt = seat.now();
    restart();
  }

  String region() {
    return region;
  }

  long ackedLsn() {
    return ackedLsn;
  }

  long ackedCount() {
    return ackedCount;
  }

  /** When the region last got closer to the writer. */
  long progressAt() {
    return progressAt;
  }

  /** The region had not been fenced against this writer at this time. */
  long heardAsOf() {
    return heardAsOf;
  }

  boolean heardWithin(long nanos) {
    return lastHeardAt != 0 && seat.now() - lastHeardAt < nanos;
  }

  boolean needsCopy() {
    return needsCopy;
  }

  /** Whether it streams, with no answer slower than this. */
  boolean streamsWithin(long nanos) {
    return phase == Phase.STREAMING
        && roundTrip < nanos
        && (unanswered.isEmpty() || seat.now() - unanswered.peek().at() < nanos);
  }

  /** The change log above this LSN is about to be sent. */
  long wantedAbove() {
    if (copy != null) {
      return copy.lsn();
    }
    return phase == Phase.STREAMING ? ackedLsn : Long.MAX_VALUE;
  }

  void restart() {
    enter(Phase.PROBING);
    lastSentAt = 0;
  }

  void close() {
    if (copy != null) {
      copy.close();
      copy = null;
    }
  }

  void onAnswer(RegionMessage message) {
    if (message.getStream() != stream) {
      return;
    }
    lastHeardAt = seat.now();
    roundTrip = lastHeardAt - message.getSentAt();
    heardAsOf = Math.max(heardAsOf, message.getSentAt());
    // An answer also stands for the earlier ones that were lost.
    while (!unanswered.isEmpty() && unanswered.peek().at() <= message.getSentAt()) {
      unansweredBytes -= unanswered.remove().bytes();
    }
    switch (message.getBodyCase()) {
      case STATE -> onState(message.getState());
      case ACK -> onAck(message.getAck());
      case COMMITS -> reclaim(message.getCommits().getCommitsList());
      default -> restart();
    }
  }

  /** Sends whatever is due. */
  void pump() {
    long now = seat.now();
    long patience = (phase == Phase.COPYING ? COPY_SILENCE_NANOS : SILENCE_NANOS) + 2 * roundTrip;
    if (now - Math.max(waitingSince(now), lastHeardAt) > patience) {
      restart();
    }
    switch (phase) {
      case PROBING -> probe(now);
      case STREAMING -> stream(now);
      case COPYING -> sendCopy();
      case RECLAIMING -> {}
    }
  }

  // A copy ends only with the answer to its last chunk, whatever else has been answered.
  private long waitingSince(long now) {
    if (!unanswered.isEmpty()) {
      return unanswered.peek().at();
    }
    return copy != null && copy.finished() ? lastSentAt : now;
  }

  private void enter(Phase next) {
    close();
    phase = next;
    stream = writer.nextStream();
    unanswered.clear();
    unansweredBytes = 0;
  }

  // Probes repeat within one stream, so that even a very slow link gets one answered.
  private void probe(long now) {
    if (now - lastSentAt >= PROBE_NANOS) {
      lastSentAt = now;
      seat.effects().broadcast(region, message().setProbe(Nothing.getDefaultInstance()).build());
    }
  }

  private void onState(ReplicaState theirs) {
    ReplicaState ours = log.applied();
    needsCopy = false;
    if (History.contains(ours, History.position(theirs))) {
      acknowledge(theirs.getLsn(), theirs.getCount());
      if (theirs.getCopyId() != 0 || theirs.getLsn() < ours.getTrimmedLsn()) {
        startCopy(theirs);
      } else {
        enter(Phase.STREAMING);
        sentLsn = theirs.getLsn();
        lastSentAt = 0;
      }
    } else if (History.epoch(theirs) >= writer.since() || writer.sealed()) {
      // It is ahead in this region's own log, so this leader has been replaced; or nothing more may
      // be written, conflicts included.
      enter(Phase.PROBING);
    } else {
      long above = Math.max(History.commonLsn(ours, theirs), theirs.getTrimmedLsn());
      if (above >= theirs.getLsn()) {
        startCopy(theirs);
      } else {
        enter(Phase.RECLAIMING);
        send(message().setQuery(CommitQuery.newBuilder().setAfterLsn(above).setFromEnd(true)));
      }
    }
  }

  private void onAck(Ack ack) {
    if (phase == Phase.STREAMING) {
      acknowledge(Math.max(ackedLsn, ack.getLsn()), Math.max(ackedCount, ack.getCount()));
      if (question == null) {
        question = ack.getQuestion();
        questionAt = seat.now();
      }
    }
  }

  private void acknowledge(long lsn, long count) {
    if (lsn > ackedLsn) {
      progressAt = seat.now();
    }
    ackedLsn = lsn;
    ackedCount = count;
  }

  private void stream(long now) {
    answerQuestion();
    while (sentLsn < log.applied().getLsn() && windowOpen()) {
      List<Commit> commits = log.commitsAfter(sentLsn);
      if (commits.isEmpty()) {
        enter(Phase.PROBING);
        return;
      }
      append(commits);
    }
    boolean readersWait = writer.strong() && writer.globalLsn() > sentGlobalLsn;
    if ((readersWait || lastSentAt < writer.contactDueSince(now)) && windowOpen()) {
      append(List.of());
    }
  }

  private void answerQuestion() {
    if (question != null && writer.wasSoleWriterAt(questionAt)) {
      answer = question.toBuilder().setLsn(log.applied().getLsn()).build();
    }
    if (question != null && (answer != null || !writer.mayYetVouchFor(questionAt))) {
      question = null;
    }
  }

  private void append(List<Commit> commits) {
    sentGlobalLsn = writer.globalLsn();
    Append.Builder append =
        Append.newBuilder()
            .setPreviousLsn(sentLsn)
            .addAllCommits(commits)
            .setGlobalLsn(sentGlobalLsn);
    if (answer != null) {
      append.setFreshness(answer);
      answer = null;
    }
    if (!commits.isEmpty()) {
      sentLsn = commits.get(commits.size() - 1).getLsn();
    }
    send(message().setAppend(append));
  }

  private void reclaim(List<Commit> lost) {
    if (phase != Phase.RECLAIMING || lost.isEmpty() || !allDiscarded(lost) || writer.sealed()) {
      enter(Phase.PROBING);
      return;
    }
    // A repeat of this answer must not be taken for the next one.
    enter(Phase.RECLAIMING);
    long attempt = stream;
    progressAt = seat.now();
    writer.recordLost(lost);
    RollbackOrder order =
        RollbackOrder.newBuilder()
            .setFromLsn(lost.get(lost.size() - 1).getLsn())
            .setTo(
                Rollback.newBuilder()
                    .setLsn(lost.get(0).getPreviousLsn())
                    .setCount(Steps.countBefore(lost.get(0)))
                    .addAllVerdicts(Outboxes.firstVerdicts(lost)))
            .build();
    log.afterApplied(
        () -> {
          if (stream == attempt) {
            send(message().setRollback(order));
          }
        });
  }

  // Another leader of this region may have put the log right since it was probed.
  private boolean allDiscarded(List<Commit> commits) {
    Commit first = commits.get(0);
    Position start =
        Position.newBuilder().setEpoch(first.getEpoch()).setLsn(first.getLsn()).build();
    return !History.contains(log.applied(), start)
        && commits.get(commits.size() - 1).getEpoch() < writer.since();
  }

  // A copy empties the replica first, so a region that could be promoted is removed beforehand.
  private void startCopy(ReplicaState theirs) {
    needsCopy = true;
    // Nor may the copy show this region's own tentative writes.
    if (writer.mayBePromoted(region) || log.hasTentative()) {
      enter(Phase.PROBING);
      return;
    }
    enter(Phase.COPYING);
    acknowledge(0, 0);
    copy = new CopySender(log.ledger().openCopy(), stream, theirs.getLsn());
  }

  private void sendCopy() {
    while (copy != null && !copy.finished() && windowOpen()) {
      send(message().setCopy(copy.next()));
    }
  }

  private boolean windowOpen() {
    return unanswered.size() < WINDOW_MESSAGES && unansweredBytes < WINDOW_BYTES;
  }

  private RegionMessage.Builder message() {
    return seat.message(History.epoch(log.applied()), stream);
  }

  private void send(RegionMessage.Builder draft) {
    RegionMessage message = draft.build();
    lastSentAt = message.getSentAt();
    unanswered.add(new Sent(lastSentAt, message.getSerializedSize()));
    unansweredBytes += message.getSerializedSize();
    seat.effects().send(region, message);
  }
}
