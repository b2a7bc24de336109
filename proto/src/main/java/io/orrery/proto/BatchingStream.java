package io.orrery.proto;

import com.google.protobuf.MessageLite;
import io.grpc.stub.CallStreamObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Sends messages from many threads over one gRPC stream, in order. Whatever is waiting goes out as
 * one batch, so a call under load costs a fraction of a gRPC message and a lone call waits for
 * nothing.
 */
public final class BatchingStream<M extends MessageLite, B> {
  /** The most that a receiver must accept: a full batch and then the largest message. */
  public static final int MAX_BATCH_BYTES = 8 << 20;

  private static final int FULL_BATCH_BYTES = 256 << 10;

  private final CallStreamObserver<B> stream;
  private final Function<List<M>, B> batcher;
  private final Executor executor;
  private final long maxQueuedBytes;
  private final Queue<M> queue = new ConcurrentLinkedQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicBoolean drainScheduled = new AtomicBoolean();
  private volatile boolean closed;

  /** Must be called while gRPC still allows the stream's ready handler to be set. */
  public BatchingStream(
      CallStreamObserver<B> stream,
      Function<List<M>, B> batcher,
      Executor executor,
      long maxQueuedBytes) {
    this.stream = stream;
    this.batcher = batcher;
    this.executor = executor;
    this.maxQueuedBytes = maxQueuedBytes;
    stream.setOnReadyHandler(this::scheduleDrain);
  }

  /** Returns false, having queued nothing, if the stream is closed or its queue is full. */
  public boolean offer(M message) {
    if (closed || queuedBytes.get() >= maxQueuedBytes) {
      return false;
    }
    queuedBytes.addAndGet(message.getSerializedSize());
    queue.add(message);
    scheduleDrain();
    return true;
  }

  /** Drops what is queued. Once this returns the stream is not written to again. */
  public synchronized void close() {
    closed = true;
    queue.clear();
  }

  private void scheduleDrain() {
    if (!drainScheduled.get() && drainScheduled.compareAndSet(false, true)) {
      try {
        executor.execute(this::drain);
      } catch (RejectedExecutionException shuttingDown) {
        close();
      }
    }
  }

  private synchronized void drain() {
    drainScheduled.set(false);
    while (!closed && !queue.isEmpty() && stream.isReady()) {
      List<M> batch = new ArrayList<>();
      int bytes = 0;
      for (M next; bytes < FULL_BATCH_BYTES && (next = queue.poll()) != null; ) {
        batch.add(next);
        bytes += next.getSerializedSize();
      }
      queuedBytes.addAndGet(-bytes);
      stream.onNext(batcher.apply(batch));
    }
  }
}
