package io.orrery.protocol;

import io.orrery.proto.peer.PartitionReply.Redirect;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Callers held until an LSN is reached. Each gets exactly one verdict. */
final class Waiters {
  private record Waiter(long lsn, long deadline, Consumer<Redirect> verdict) {}

  private final PriorityQueue<Waiter> waiting =
      new PriorityQueue<>(Comparator.comparingLong(Waiter::lsn));

  void add(long lsn, long deadline, Consumer<Redirect> verdict) {
    waiting.add(new Waiter(lsn, deadline, verdict));
  }

  void reached(long lsn) {
    while (!waiting.isEmpty() && waiting.peek().lsn() <= lsn) {
      waiting.remove().verdict().accept(Redirect.NONE);
    }
  }

  /** The lowest LSN is nearly always the oldest, so looking no further delays a verdict little. */
  void expire(long now, Redirect why) {
    while (!waiting.isEmpty() && waiting.peek().deadline() <= now) {
      waiting.remove().verdict().accept(why);
    }
  }

  void failAll(Redirect why) {
    expire(Long.MAX_VALUE, why);
  }
}
