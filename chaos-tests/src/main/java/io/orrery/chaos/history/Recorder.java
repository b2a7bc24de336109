package io.orrery.chaos.history;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Collects a history from many threads, on one clock. */
public final class Recorder {
  /** Workers stop here, so that the history and its checkers fit in memory. */
  public static final int MAX_OPS = 1_000_000;

  private final long origin = System.nanoTime();
  private final List<Op> ops = new ArrayList<>();
  private final AtomicLong values = new AtomicLong();
  private final AtomicLong processes = new AtomicLong();

  /** Nanoseconds since the recorder was made. */
  public long now() {
    return System.nanoTime() - origin;
  }

  public long newValue() {
    return values.incrementAndGet();
  }

  public long newProcess() {
    return processes.getAndIncrement();
  }

  public synchronized void add(Op op) {
    ops.add(op);
  }

  /** Records something that the tester has just finished observing in the whole cluster. */
  public void observed(String function, long start, @Nullable Object result, String problem) {
    Outcome outcome = problem.isEmpty() ? Outcome.OK : Outcome.FAILED;
    add(new Op(Op.TESTER, function, "", "", null, outcome, result, start, now(), "", problem));
  }

  public synchronized boolean isFull() {
    return ops.size() >= MAX_OPS;
  }

  public synchronized History history() {
    return new History(ops, true);
  }
}
