package io.orrery.replication;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Runs tasks one at a time and in order, on a shared pool. A closing action follows each batch,
 * which is what lets waiting writes be committed together.
 */
public final class Mailbox implements Executor {
  private static final int MAX_BATCH = 512;

  private final Executor pool;
  private final Runnable afterBatch;
  private final Consumer<Throwable> onFailure;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger waiting = new AtomicInteger();

  public Mailbox(Executor pool, Runnable afterBatch, Consumer<Throwable> onFailure) {
    this.pool = pool;
    this.afterBatch = afterBatch;
    this.onFailure = onFailure;
  }

  /** How many tasks have yet to finish. Whoever posts on a client's behalf keeps it bounded. */
  public int backlog() {
    return waiting.get();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (waiting.getAndIncrement() == 0) {
      pool.execute(this::drain);
    }
  }

  /** Makes sure that the closing action runs, without piling up behind a stalled task. */
  public void poke() {
    if (tasks.isEmpty()) {
      execute(() -> {});
    }
  }

  private void drain() {
    int batch;
    do {
      batch = Math.min(waiting.get(), MAX_BATCH);
      for (int i = 0; i < batch; i++) {
        guarded(tasks.remove());
      }
      guarded(afterBatch);
    } while (waiting.addAndGet(-batch) > 0);
  }

  private void guarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      // Were one to escape, no later task would run, the one that closes the owner included.
      onFailure.accept(e);
    }
  }
}
