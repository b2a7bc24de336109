package io.orrery.chaos.workload;

import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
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
   * @param rate operations a second over all workers, as long as the cluster keeps up
   */
  public record Shape(
      Supplier<Workload> workload, List<String> partitions, List<String> regions, int rate) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> workers = new ArrayList<>();
  private volatile boolean stopping;

  public Load(Shape shape, Store store, Recorder recorder, Random random) {
    int seats = Worker.HABITS.size() * shape.regions().size();
    long gap = 1_000_000_000L * seats * shape.partitions().size() / shape.rate();
    for (String partition : shape.partitions()) {
      Workload workload = shape.workload().get();
      for (int seat = 0; seat < seats; seat++) {
        Worker.Place place = new Worker.Place(workers.size(), partition, seat, shape.regions());
        Worker worker = new Worker(place, store, recorder, new Random(random.nextLong()), gap);
        workers.add(
            threads.submit(
                () -> {
                  while (!stopping && !recorder.isFull()) {
                    workload.step(worker);
                  }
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
