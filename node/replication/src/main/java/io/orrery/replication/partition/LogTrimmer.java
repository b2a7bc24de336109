package io.orrery.replication.partition;

import io.orrery.protocol.PartitionProtocol;
import io.orrery.storage.ChangeLog;
import java.util.concurrent.TimeUnit;

/** Keeps a change log within its retention time and size, as far as other regions allow. */
final class LogTrimmer {
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final PartitionProtocol protocol;
  private final ChangeLog log;
  private final PartitionContext context;
  private long checkedAt;
  private boolean full;

  LogTrimmer(PartitionProtocol protocol, ChangeLog log, PartitionContext context) {
    this.protocol = protocol;
    this.log = log;
    this.context = context;
  }

  /** The log is at its cap, and no other region holds its oldest commit. */
  boolean full() {
    return full;
  }

  void advance(long now) {
    if (now - checkedAt < INTERVAL_NANOS || context.raft().diskFull()) {
      return;
    }
    checkedAt = now;
    long cap = context.tuning().logMaxBytes();
    long limit = protocol.mustKeepAbove();
    full = log.bytes() > cap && limit <= protocol.tail().getTrimmedLsn();
    // A region that is catching up gets as much again before it is made to start over.
    if (log.bytes() < 2 * cap) {
      limit = Math.min(limit, protocol.shouldKeepAbove());
    }
    long keepSince = context.clock().millis() - context.tuning().logRetention().toMillis();
    protocol.trim(log.trimPoint(limit, cap, keepSince));
  }
}
