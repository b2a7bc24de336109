package io.orrery.server;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the few slow steps of starting and stopping side by side, on a thread each. */
public final class Parallel {
  /** A step that may touch the disk or the network. */
  public interface Step {
    void run() throws IOException;
  }

  private Parallel() {}

  /** Waits for every step, so that none is still under way when the first failure is thrown. */
  public static void run(List<Step> steps) throws IOException {
    Throwable failure = failureOf(steps);
    if (failure != null) {
      Throwables.throwIfInstanceOf(failure, IOException.class);
      Throwables.throwIfUnchecked(failure);
    }
  }

  public static <T> void run(Collection<T> items, Consumer<T> action) {
    Throwable failure = failureOf(items.stream().<Step>map(it -> () -> action.accept(it)).toList());
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
    }
  }

  private static @Nullable Throwable failureOf(List<Step> steps) {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (Step step : steps) {
      FutureTask<Void> task =
          new FutureTask<>(
              () -> {
                step.run();
                return null;
              });
      tasks.add(task);
      new Thread(task, "orrery-step").start();
    }
    Throwable first = null;
    for (FutureTask<Void> task : tasks) {
      try {
        Uninterruptibles.getUninterruptibly(task);
      } catch (ExecutionException e) {
        first = first == null ? e.getCause() : first;
      }
    }
    return first;
  }
}
