package io.orrery.replication.partition;

import io.orrery.proto.log.Commit;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.protocol.Authority;
import io.orrery.protocol.History;
import io.orrery.protocol.PartitionProtocol;
import io.orrery.replication.Monotonic;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Logs the commits that no request asks for, one at a time, between the requests' own. */
final class Upkeep {
  /** How long after nothing was due the evaluator is asked again. */
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final long partition;
  private final PartitionProtocol protocol;
  private final Evaluator evaluator;
  private final PendingWrites pending;
  private final Supplier<Redirect> space;

  /** The evaluator reads applied state, so it is not asked until this much is applied. */
  private long settledAt;

  private long restsUntil;

  Upkeep(
      long partition,
      PartitionProtocol protocol,
      Evaluator evaluator,
      PendingWrites pending,
      Supplier<Redirect> space) {
    this.partition = partition;
    this.protocol = protocol;
    this.evaluator = evaluator;
    this.pending = pending;
    this.space = space;
  }

  void advance(Authority authority) {
    long now = Monotonic.now();
    if (protocol.admitRetry() == Redirect.NOT_WRITE_REGION) {
      settledAt = 0;
    } else if (now >= restsUntil
        && protocol.applied().getLsn() >= settledAt
        && protocol.admitWrite() == Redirect.NONE
        && History.epoch(protocol.applied()) >= protocol.tail().getRule().getWriterSince()
        && space.get() == Redirect.NONE) {
      Commit.Builder draft = evaluator.upkeep(partition, pending, authority.leaseUntil() > now);
      if (draft == null) {
        restsUntil = now + REST_NANOS;
      } else {
        Commit commit = protocol.append(draft.setTimestampMillis(pending.nowMillis()));
        pending.add(commit);
        settledAt = commit.getLsn();
      }
    }
  }
}
