package io.orrery.client;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One instance of a named consumer of a change feed. Instances that share the name and the lease
 * container divide the feed ranges among themselves, and take over from one that dies. Every change
 * is delivered at least once, and those of a partition key in order.
 */
public final class ChangeFeedProcessor implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(ChangeFeedProcessor.class.getName());
  private static final long MAX_ROUND_MILLIS = 1000;
  private static final long CLOSING_ROUND_MILLIS = 20;

  /** Takes the changes. Each range calls it from a thread of its own, and it may block. */
  public interface Handler {
    /** If this throws, the same changes come again after a pause. */
    void handle(FeedRange range, List<Change> changes) throws Exception;
  }

  record Options(
      String name,
      Container source,
      Container leases,
      boolean allVersions,
      boolean fromNow,
      @Nullable Instant since,
      int pageSize,
      Duration leaseDuration,
      Handler handler,
      Consumer<Exception> onError) {
    ChangeFeed feed(FeedRange range) {
      ChangeFeed feed = source.inSession(new Session()).changes().range(range);
      return allVersions ? feed.allVersionsAndDeletes() : feed;
    }

    void report(Exception failure) {
      try {
        onError.accept(failure);
      } catch (RuntimeException e) {
        LOG.log(Level.WARNING, "The error listener of " + name + " failed", e);
      }
    }
  }

  private final LeaseStore store;
  private final LeaseKeeper keeper;
  private final Thread thread;
  private final CountDownLatch closing = new CountDownLatch(1);

  private ChangeFeedProcessor(Options options) {
    store = new LeaseStore(options);
    keeper = new LeaseKeeper(options, store);
    long round = Math.min(MAX_ROUND_MILLIS, options.leaseDuration().toMillis() / 8);
    thread = new Thread(() -> run(round), "orrery-leases-" + options.name());
    thread.setDaemon(true);
  }

  /** The ranges that this instance is processing. */
  public List<FeedRange> ranges() {
    return keeper.workers().stream().map(worker -> worker.lease().range()).toList();
  }

  /** About how many commits all instances together have yet to handle and checkpoint. It blocks. */
  public long estimateLag() {
    List<CompletableFuture<Long>> lags =
        store.list().stream()
            .map(lease -> store.feed(lease.range()).lag(lease.continuation()).executeAsync())
            .toList();
    return lags.stream().mapToLong(lag -> Operation.await(lag, false)).sum();
  }

  /**
   * Lets running handlers finish, checkpoints, and frees the leases for other instances. Called
   * from a handler or the error listener, it does not wait for that.
   */
  @Override
  public void close() {
    closing.countDown();
    if (!thread.equals(Thread.currentThread())
        && keeper.workers().stream().noneMatch(RangeWorker::isCurrentThread)) {
      Uninterruptibles.joinUninterruptibly(thread);
    }
  }

  private void run(long roundMillis) {
    do {
      keeper.tend();
      keeper.balance();
    } while (!Uninterruptibles.awaitUninterruptibly(closing, roundMillis, MILLISECONDS));
    keeper.workers().forEach(RangeWorker::stop);
    while (!keeper.workers().isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(CLOSING_ROUND_MILLIS, MILLISECONDS);
      keeper.tend();
    }
  }

  /** The mode and the start are fixed when a name is first used, and kept with the leases. */
  public static final class Builder {
    private final String name;
    private final Container source;
    private final Container leases;
    private boolean allVersions;
    private boolean fromNow;
    private @Nullable Instant since;
    private int pageSize = 1000;
    private Duration leaseDuration = Duration.ofSeconds(10);
    private Consumer<Exception> onError;

    Builder(String name, Container source, Container leases) {
      this.name = name;
      this.source = source;
      this.leases = leases;
      onError = failure -> LOG.log(Level.WARNING, "The processor " + name + " goes on", failure);
    }

    /** Delivers every version, and deletes, from now on. */
    @CanIgnoreReturnValue
    public Builder allVersionsAndDeletes() {
      allVersions = true;
      return fromNow();
    }

    /** Starts when {@link #start} is first called, rather than at the beginning. */
    @CanIgnoreReturnValue
    public Builder fromNow() {
      fromNow = true;
      return this;
    }

    /** Starts at a time, to the second. Only for latest versions. */
    @CanIgnoreReturnValue
    public Builder since(Instant time) {
      since = time;
      return this;
    }

    /** About the most changes in one call of the handler: 1,000 unless set. */
    @CanIgnoreReturnValue
    public Builder pageSize(int maxChanges) {
      pageSize = maxChanges;
      return this;
    }

    /** How long a silent instance keeps its ranges: 10 s unless set. All must use the same. */
    @CanIgnoreReturnValue
    public Builder leaseDuration(Duration time) {
      checkArgument(
          time.toSeconds() >= 1 && time.toHours() < 24,
          "A lease lasts from 1 s to a day: %s",
          time);
      leaseDuration = time;
      return this;
    }

    /** Hears of each failure, the handler's included, in place of the log. It must not block. */
    @CanIgnoreReturnValue
    public Builder onError(Consumer<Exception> listener) {
      onError = listener;
      return this;
    }

    /** Blocks until the leases exist. The processor's threads do not keep the JVM alive. */
    public ChangeFeedProcessor start(Handler handler) {
      checkArgument(
          since == null || !fromNow,
          "A processor that starts now, or gives all versions, cannot start at a time");
      ChangeFeedProcessor processor =
          new ChangeFeedProcessor(
              new Options(
                  name,
                  source,
                  leases,
                  allVersions,
                  fromNow,
                  since,
                  pageSize,
                  leaseDuration,
                  handler,
                  onError));
      processor.thread.start();
      return processor;
    }
  }
}
