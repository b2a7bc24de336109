package io.orrery.script;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.orrery.model.OrreryException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The node's end of one {@link Session}. */
final class Lane implements AutoCloseable {
  private final WorkerProcess worker;
  private final long id;

  /** The two ends take turns, and a session's log is bounded, so this is too. */
  private final BlockingQueue<Frame> inbox = new LinkedBlockingQueue<>();

  private volatile @Nullable Long closedAtNanos;

  Lane(WorkerProcess worker, long id) {
    this.worker = worker;
    this.id = id;
  }

  void awaitWorker() {
    worker.awaitStart();
  }

  void send(Frame.Kind kind, List<@Nullable String> parts) {
    worker.send(new Frame(kind, id, parts));
  }

  /** Returns null once the deadline has passed. */
  @Nullable Frame receive(long deadlineNanos) {
    long leftNanos = deadlineNanos - System.nanoTime();
    try {
      return leftNanos > 0 ? inbox.poll(leftNanos, NANOSECONDS) : null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Frame.failed(id, OrreryException.unavailable("The script was interrupted."));
    }
  }

  void deliver(Frame frame) {
    inbox.add(frame);
  }

  @Nullable Long closedAtNanos() {
    return closedAtNanos;
  }

  /** Stops the script if one is running, without waiting for that. */
  @Override
  public void close() {
    if (closedAtNanos == null) {
      closedAtNanos = System.nanoTime();
      worker.send(Frame.of(Frame.Kind.CLOSE, id));
    }
  }
}
