package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import java.time.Duration;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Creates items through the Java SDK until closed, and records what became of each. */
final class WriteLoad implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final int WRITERS = 4;

  private final CosmosContainer container;
  private final AtomicInteger next = new AtomicInteger();
  private final Deque<Integer> acknowledged = new ConcurrentLinkedDeque<>();
  private final Queue<CosmosException> errors = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> writers;
  private volatile boolean stopped;

  WriteLoad(CosmosContainer container) {
    this.container = container;
    writers =
        CompletableFuture.allOf(
            Stream.generate(() -> inThread(this::write))
                .limit(WRITERS)
                .toArray(CompletableFuture[]::new));
  }

  static CompletableFuture<Void> inThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task, "sdk-load").start());
  }

  /** Waits for this many writes that begin after the call. */
  void progress(int count) {
    int first = next.get();
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .until(() -> acknowledged.stream().filter(id -> id >= first).count() >= count);
  }

  String latestId() {
    return acknowledged.getLast().toString();
  }

  Queue<CosmosException> errors() {
    return errors;
  }

  void assertNoneLost() {
    assertThat(
            acknowledged.parallelStream()
                .filter(id -> JavaSdk.readStatus(container, id.toString()) != 200))
        .as("acknowledged items that cannot be read")
        .isEmpty();
  }

  @Override
  public void close() {
    stopped = true;
    writers.join();
  }

  private void write() {
    while (!stopped) {
      int id = next.getAndIncrement();
      try {
        container.createItem(Note.of(Integer.toString(id), id));
        acknowledged.add(id);
      } catch (CosmosException e) {
        errors.add(e);
      }
    }
  }
}
