package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Creates distinct items from several threads until it is closed, and notes each answer. */
final class Load implements AutoCloseable {
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Queue<Response> errors = new ConcurrentLinkedQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean running = true;

  Load(TestClient client, int writers) {
    for (int w = 0; w < writers; w++) {
      String prefix = UUID.randomUUID() + "-";
      Thread thread = new Thread(() -> write(client, prefix));
      threads.add(thread);
      thread.start();
    }
    awaitProgress();
  }

  Set<String> acknowledged() {
    return acknowledged;
  }

  Collection<Response> errors() {
    return errors;
  }

  void awaitProgress() {
    int enough = acknowledged.size() + 5 * threads.size();
    TestAdmin.eventually(
        () -> assertThat(acknowledged.size()).as("errors: %s", errors).isGreaterThan(enough));
  }

  @Override
  public void close() throws InterruptedException {
    running = false;
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void write(TestClient client, String prefix) {
    for (int i = 0; running && errors.size() < 100; i++) {
      Response response = client.call(TestClient.write(WriteItem.Kind.CREATE, prefix + i, i, 100));
      if (response.getStatus() == 201) {
        acknowledged.add(prefix + i);
      } else {
        errors.add(response);
      }
    }
  }
}
