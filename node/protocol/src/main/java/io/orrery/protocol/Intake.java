package io.orrery.protocol;

import static java.util.Objects.requireNonNull;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outbox;
import io.orrery.proto.log.Verdict;
import io.orrery.proto.peer.TentativeCommits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The hub's queues of tentative commits, each in its origin's order and without gaps or repeats.
 */
final class Intake {
  /** The hub's own writes queue behind no more verdicts than this. */
  private static final int MOST_QUEUED_BYTES = 256 << 10;

  private static final class Line {
    final Deque<Commit> commits = new ArrayDeque<>();
    String region = "";
    long bytes;
    boolean answerDue;

    void add(Commit commit) {
      commits.add(commit);
      bytes += commit.getSerializedSize();
    }
  }

  private final Seat seat;
  private final LeaderLog log;
  private final Writer writer;
  private final NavigableMap<Integer, Line> lines = new TreeMap<>();
  private int lastOrigin;

  Intake(Seat seat, LeaderLog log, Writer writer) {
    this.seat = seat;
    this.log = log;
    this.writer = writer;
  }

  void onOffer(String region, TentativeCommits offer) {
    for (Commit commit : offer.getCommitsList()) {
      Line line = lines.computeIfAbsent(commit.getOrigin(), origin -> new Line());
      long taken =
          line.commits.isEmpty() ? decided(commit.getOrigin()) : line.commits.getLast().getLsn();
      if (commit.getLsn() == Math.max(taken, offer.getFloor()) + 1
          && line.bytes < 2 * Offerer.WINDOW_BYTES) {
        line.add(commit);
      }
      line.region = region;
      line.answerDue = true;
    }
  }

  /**
   * The commit to decide next. The origins take turns, once this region has none of its own left.
   */
  @Nullable Commit next() {
    if (log.queuedBytes() > MOST_QUEUED_BYTES) {
      return null;
    }
    if (Outboxes.backlog(log.tail()) > 0) {
      return nextOwn(log.tail().getOutbox());
    }
    if (Outboxes.backlog(log.applied()) > 0) {
      return null;
    }
    for (Map<Integer, Line> part : List.of(lines.tailMap(lastOrigin, false), lines)) {
      for (Line line : part.values()) {
        if (!line.commits.isEmpty()) {
          return line.commits.peek();
        }
      }
    }
    return null;
  }

  Commit decide(Commit tentative, Commit.Builder outcome) {
    lastOrigin = tentative.getOrigin();
    Line line = requireNonNull(lines.get(lastOrigin));
    line.bytes -= line.commits.remove().getSerializedSize();
    line.answerDue = !line.region.isEmpty();
    Conflicts.place(outcome, History.epoch(log.tail()), log.tail().getLsn() + 1);
    return writer.append(
        outcome.setVerdict(
            Verdict.newBuilder()
                .setOrigin(lastOrigin)
                .setSequence(tentative.getLsn())
                .setPrevious(Outboxes.mark(log.tail(), lastOrigin))));
  }

  void pump() {
    lines.forEach(
        (origin, line) -> {
          if (line.answerDue) {
            line.answerDue = false;
            seat.effects()
                .send(line.region, seat.message(0, 0).setDecided(decided(origin)).build());
          }
        });
  }

  private @Nullable Commit nextOwn(Outbox outbox) {
    if (log.applied().getOutbox().getLast() < outbox.getLast()
        || log.applied().getOutbox().getSettled() > outbox.getSettled()) {
      return null;
    }
    Line line = lines.computeIfAbsent(outbox.getOrigin(), origin -> new Line());
    if (line.commits.isEmpty()) {
      log.ledger().tentativeAfter(outbox.getSettled(), LeaderLog.ENTRY_BYTES).forEach(line::add);
    }
    return line.commits.peek();
  }

  private long decided(int origin) {
    return Outboxes.mark(log.tail(), origin).getSequence();
  }
}
