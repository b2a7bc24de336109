package io.orrery.deploy.backup;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Does a job for each of some things, a few at a time. */
final class Workers {
  private static final int THREADS = 4;

  interface Job<T> {
    void run(T subject) throws IOException;
  }

  private Workers() {}

  /** The first failure stops the rest, and is thrown once they have ended. */
  static <T> void run(List<T> subjects, Job<T> job) throws IOException, InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    CompletionService<T> done = new ExecutorCompletionService<>(pool);
    try {
      for (T subject : subjects) {
        done.submit(
            () -> {
              job.run(subject);
              return subject;
            });
      }
      for (int i = 0; i < subjects.size(); i++) {
        done.take().get();
      }
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    } finally {
      pool.shutdownNow();
      pool.awaitTermination(1, TimeUnit.MINUTES);
    }
  }
}
