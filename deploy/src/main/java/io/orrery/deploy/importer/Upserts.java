package io.orrery.deploy.importer;

import io.orrery.client.BulkWriter;
import io.orrery.client.Container;
import io.orrery.client.ItemResponse;
import io.orrery.client.OrreryException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Upserts rows in bulk, and keeps the line of the first that fails. */
final class Upserts {
  private final Container container;
  private final BulkWriter bulk;
  private final AtomicLong created = new AtomicLong();
  private final AtomicLong replaced = new AtomicLong();
  private final AtomicReference<@Nullable ImportException> failure = new AtomicReference<>();

  Upserts(Container container) {
    this.container = container;
    this.bulk = container.bulkWriter().execute();
  }

  /** Waits for room. Throws if an earlier write has failed. */
  void add(Row row) throws ImportException {
    long line = row.line();
    check();
    bulk.add(container.upsert(row.json().toByteArray()))
        .whenComplete((response, error) -> note(line, response, error));
  }

  /** Waits until nothing is in flight. A failure is left for {@link #check}, which has its line. */
  void drain() {
    bulk.flushAsync().exceptionally(noted -> null).join();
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
