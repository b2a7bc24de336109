package io.orrery.protocol;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Outbox;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.proto.peer.TentativeCommits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Sends a region's outbox to the hub. A commit leaves the outbox only when its verdict comes back
 * in the log, so the hub's answers are mere hints, and anything may be sent twice.
 */
final class Offerer {
  private record Sent(long through, int bytes) {}

  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int WINDOW_MESSAGES = 1024;
  static final int WINDOW_BYTES = 8 << 20;

  private final Seat seat;
  private final LeaderLog log;
  private final Deque<Sent> undecided = new ArrayDeque<>();
  private String hub = "";
  private int undecidedBytes;
  private long sent;
  private long decided;
  private long progressAt;
  private boolean probing;

  Offerer(Seat seat, LeaderLog log) {
    this.seat = seat;
    this.log = log;
  }

  void onDecided(long sequence) {
    probing = false;
    if (sequence > decided) {
      decided = sequence;
      sent = Math.max(sent, sequence);
      progressAt = seat.now();
    }
    while (!undecided.isEmpty() && undecided.peek().through() <= decided) {
      undecidedBytes -= undecided.remove().bytes();
    }
  }

  void pump(String currentHub) {
    Outbox outbox = log.applied().getOutbox();
    if (outbox.getSettled() > decided) {
      onDecided(outbox.getSettled());
    }
    boolean idle = outbox.getSettled() == outbox.getLast();
    if (idle || !currentHub.equals(hub) || seat.now() - progressAt > PATIENCE_NANOS) {
      hub = currentHub;
      undecided.clear();
      undecidedBytes = 0;
      sent = outbox.getSettled();
      decided = sent;
      progressAt = seat.now();
      // A hub that is silent, or further on than this region knows, is sent little.
      probing = !idle;
      if (probing) {
        next(outbox, 1).ifPresent(offer -> seat.effects().broadcast(hub, offer));
      }
    }
    while (!probing
        && sent < outbox.getLast()
        && undecided.size() < WINDOW_MESSAGES
        && undecidedBytes < WINDOW_BYTES) {
      Optional<RegionMessage> offer = next(outbox, LeaderLog.ENTRY_BYTES);
      if (offer.isEmpty()) {
        return;
      }
      seat.effects().send(hub, offer.get());
    }
  }

  private Optional<RegionMessage> next(Outbox outbox, int maxBytes) {
    List<Commit> commits = log.ledger().tentativeAfter(sent, maxBytes);
    if (commits.isEmpty()) {
      return Optional.empty();
    }
    RegionMessage offer =
        seat.message(0, 0)
            .setTentative(
                TentativeCommits.newBuilder().addAllCommits(commits).setFloor(outbox.getFloor()))
            .build();
    sent = commits.get(commits.size() - 1).getLsn();
    undecided.add(new Sent(sent, offer.getSerializedSize()));
    undecidedBytes += offer.getSerializedSize();
    return Optional.of(offer);
  }
}
