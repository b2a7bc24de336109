package io.orrery.chaos.workload;

import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.store.Store;
import io.orrery.chaos.workload.Worker.Habit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** A workload at work: one thread for each worker. */
public final class Load implements AutoCloseable {
  /**
   * What to run.
   *
   * @param watchedNodes nodes that get a reader each. A gateway soon leaves a deposed leader alone,
   *     so only these find out what it would answer.
   * @param rate operations a second over all workers, as long as the cluster keeps up
   */
  public record Shape(
      Supplier<Workload> workload,
      List<String> partitions,
      List<String> regions,
      List<String> watchedNodes,
      int rate) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> workers = new ArrayList<>();
  private volatile boolean stopping;

  public Load(Shape shape, Store store, Recorder recorder, Random random) {
    List<Map.Entry<Habit, String>> seats = new ArrayList<>();
    for (Habit habit : List.of(Habit.RESIDENT, Habit.TRAVELLER, Habit.WATCHER)) {
      shape.regions().forEach(region -> seats.add(Map.entry(habit, region)));
    }
    shape.watchedNodes().forEach(node -> seats.add(Map.entry(Habit.WATCHER, node)));
    long gap = 1_000_000_000L * seats.size() * shape.partitions().size() / shape.rate();
    CountDownLatch stepping = new CountDownLatch(seats.size() * shape.partitions().size());
    for (String partition : shape.partitions()) {
      Workload workload = shape.workload().get();
      for (int seat = 0; seat < seats.size(); seat++) {
        Habit habit = seats.get(seat).getKey();
        String home = seats.get(seat).getValue();
        Worker.Place place =
            new Worker.Place(workers.size(), partition, seat, habit, home, shape.regions());
        Worker worker = new Worker(place, store, recorder, new Random(random.nextLong()), gap);
        workers.add(
            threads.submit(
                () -> {
                  try {
                    while (!stopping && !recorder.isFull()) {
                      workload.step(worker);
                    }
                  } finally {
                    stepping.countDown();
                  }
                  stepping.await();
                  workload.finish(worker);
                  return null;
                }));
      }
    }
  }

  /** Lets the operations under way finish. Throws if a worker died, for its history has a hole. */
  public void finish() throws InterruptedException {
    stopping = true;
    for (Future<?> worker : workers) {
      try {
        worker.get();
      } catch (ExecutionException e) {
        throw new IllegalStateException("A worker failed: " + e.getCause(), e);
      }
    }
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdownNow();
  }
}
