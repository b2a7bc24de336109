package io.orrery.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The thread that hands one lease's changes to the handler, a page at a time. */
final class RangeWorker {
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long MAX_PAUSE_MILLIS = 5000;

  private final ChangeFeedProcessor.Options options;
  private final ChangeFeed feed;
  private final Thread thread;
  private final CountDownLatch stopping = new CountDownLatch(1);
  private volatile Lease lease;
  private volatile long renewedNanos;
  private volatile String position;
  private volatile @Nullable CompletableFuture<ChangePage> reading;

  /** The lease was asked for at {@code askedNanos}, and its duration counts from then. */
  RangeWorker(ChangeFeedProcessor.Options options, ChangeFeed feed, Lease lease, long askedNanos) {
    this.options = options;
    this.feed = feed.pageSize(options.pageSize()).waitUpTo(ChangeFeed.MAX_WAIT);
    this.lease = lease;
    this.renewedNanos = askedNanos;
    this.position = lease.continuation();
    thread = new Thread(this::work, "orrery-processor-" + lease.id());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  Lease lease() {
    return lease;
  }

  /** Everything before it has been handled. */
  String position() {
    return position;
  }

  void renewed(Lease stored, long askedNanos) {
    lease = stored;
    renewedNanos = askedNanos;
  }

  boolean isRenewalDue(long nowNanos) {
    return !position.equals(lease.continuation())
        || nowNanos - renewedNanos > options.leaseDuration().toNanos() / 4;
  }

  /** A handler that is running is left to finish. */
  void stop() {
    stopping.countDown();
    CompletableFuture<ChangePage> pending = reading;
    if (pending != null) {
      pending.cancel(false);
    }
  }

  boolean hasEnded() {
    return !thread.isAlive();
  }

  boolean isCurrentThread() {
    return thread.equals(Thread.currentThread());
  }

  private boolean isStopping() {
    return stopping.getCount() == 0;
  }

  private void work() {
    long pause = FIRST_PAUSE_MILLIS;
    while (!isStopping()) {
      try {
        deliverPage();
        pause = FIRST_PAUSE_MILLIS;
      } catch (Exception failure) {
        if (failure instanceof SessionLostException lost) {
          lost.acceptLoss();
        }
        if (!isStopping()) {
          options.report(failure);
        }
        pause(pause);
        pause = Math.min(MAX_PAUSE_MILLIS, 2 * pause);
      }
    }
  }

  private void deliverPage() throws Exception {
    CompletableFuture<ChangePage> pending = feed.page(position).executeAsync();
    reading = pending;
    if (isStopping()) {
      pending.cancel(false);
    }
    ChangePage page = Operation.await(pending, false);
    while (!isStopping() && !holdsLease()) {
      pause(FIRST_PAUSE_MILLIS);
    }
    if (isStopping()) {
      return;
    }
    if (!page.changes().isEmpty()) {
      options.handler().handle(lease.range(), page.changes());
    }
    position = page.continuation();
  }

  /** Ends a little early, since another instance's clock may run faster. */
  private boolean holdsLease() {
    return System.nanoTime() - renewedNanos < options.leaseDuration().toNanos() / 10 * 9;
  }

  /** Only {@link #stop} ends a worker, so an interrupt that a handler left behind is dropped. */
  private void pause(long millis) {
    boolean unused = Uninterruptibles.awaitUninterruptibly(stopping, millis, MILLISECONDS);
    Thread.interrupted();
  }
}
