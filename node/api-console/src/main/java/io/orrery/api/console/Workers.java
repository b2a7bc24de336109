package io.orrery.api.console;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where files are read and JSON is translated, off the event loops. It has no thread when idle. */
final class Workers {
  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
  private static final int THREADS = 2;
  private static final int MAX_WAITING = 256;

  static final Executor POOL = pool();

  private Workers() {}

  /** The future never fails. */
  static CompletableFuture<Response> run(Supplier<Response> work) {
    return completedFuture(work)
        .thenApplyAsync(Supplier::get, POOL)
        .exceptionally(Workers::explain);
  }

  static Response explain(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof OrreryException refusal) {
      return refusal.toResponse();
    }
    if (cause instanceof RejectedExecutionException) {
      // The request may have been carried out, with only its answer left to translate.
      return OrreryException.timeout("The console is too busy to answer.").toResponse();
    }
    LOG.error("a request of the console failed unexpectedly", cause);
    return new OrreryException(500, 0, "The request failed. The node's log says why.").toResponse();
  }

  private static Executor pool() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MAX_WAITING),
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("orrery-console-%d").build());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
