package io.orrery.deploy.importer;

import io.orrery.client.Container;
import io.orrery.client.ItemResponse;
import io.orrery.client.OrreryException;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keeps many upserts in flight, bounded in both number and bytes. */
final class Upserts {
  private static final int SLOTS = 512;
  private static final int BYTES_PER_SLOT = 16 << 10;

  private final Container container;
  private final Semaphore slots = new Semaphore(SLOTS);
  private final AtomicLong created = new AtomicLong();
  private final AtomicLong replaced = new AtomicLong();
  private final AtomicReference<@Nullable ImportException> failure = new AtomicReference<>();

  Upserts(Container container) {
    this.container = container;
  }

  /** Waits for room. Throws if an earlier write has failed. */
  void add(Row row) throws ImportException {
    int weight = 1 + row.json().size() / BYTES_PER_SLOT;
    long line = row.line();
    check();
    slots.acquireUninterruptibly(weight);
    container
        .upsert(row.json().toByteArray())
        .minimal()
        .executeAsync()
        .whenComplete(
            (response, error) -> {
              note(line, response, error);
              slots.release(weight);
            });
  }

  /** Waits until nothing is in flight. */
  void drain() {
    slots.acquireUninterruptibly(SLOTS);
    slots.release(SLOTS);
  }

  void check() throws ImportException {
    ImportException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  long created() {
    return created.get();
  }

  long replaced() {
    return replaced.get();
  }

  long written() {
    return created() + replaced();
  }

  private void note(long line, ItemResponse response, @Nullable Throwable error) {
    if (error == null) {
      (response.status() == 201 ? created : replaced).incrementAndGet();
    } else {
      Throwable cause = Objects.requireNonNullElse(OrreryException.in(error), error);
      failure.compareAndSet(null, ImportException.at(line, cause.getMessage() + "."));
    }
  }
}
