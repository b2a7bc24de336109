package io.orrery.deploy.importer;

import io.orrery.client.BulkWriter;
import io.orrery.client.Container;
import io.orrery.client.ItemResponse;
import io.orrery.client.OrreryException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Upserts rows in bulk, as fast as the container takes them, and keeps the line of the first that
 * fails. It is for one thread.
 */
final class Upserts {
  /** How long a container may refuse everything for want of request units. */
  private static final long STARVED_NANOS = TimeUnit.MINUTES.toNanos(5);

  private record Answer(
      Row row,
      long sentNanos,
      long endedNanos,
      @Nullable ItemResponse response,
      @Nullable Throwable error) {}

  private final Container container;
  private final BulkWriter bulk;
  private final Pace pace = new Pace();

  // Neither holds more than the writes that were in flight.
  private final BlockingQueue<Answer> answers = new LinkedBlockingQueue<>();
  private final Deque<Row> waiting = new ArrayDeque<>();

  private int inFlight;
  private long created;
  private long replaced;
  private double requestUnits;
  private long lastWrittenNanos = System.nanoTime();
  private @Nullable ImportException failure;

  Upserts(Container container) {
    this.container = container;
    this.bulk = container.bulkWriter().execute();
  }

  /** Waits for room. Throws if an earlier write has failed. */
  void add(Row row) throws IOException {
    waiting.add(row);
    sendWaiting();
    check();
  }

  /** Waits until nothing is in flight. A failure is left for {@link #check}, which has its line. */
  void drain() throws InterruptedIOException {
    while (inFlight > 0) {
      awaitAnswer();
      sendWaiting();
    }
  }

  void check() throws ImportException {
    if (failure != null) {
      throw failure;
    }
  }

  long created() {
    return created;
  }

  long replaced() {
    return replaced;
  }

  long written() {
    return created + replaced;
  }

  long requestUnits() {
    return Math.round(requestUnits);
  }

  private void sendWaiting() throws InterruptedIOException {
    while (failure == null && !waiting.isEmpty()) {
      if (inFlight >= pace.window() || !answers.isEmpty()) {
        awaitAnswer();
        continue;
      }
      Row row = waiting.remove();
      long sent = System.nanoTime();
      inFlight++;
      bulk.add(container.upsert(row.json().toByteArray()))
          .whenComplete(
              (response, error) ->
                  answers.add(new Answer(row, sent, System.nanoTime(), response, error)));
    }
  }

  private void awaitAnswer() throws InterruptedIOException {
    try {
      note(answers.take());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The import was interrupted");
    }
  }

  private void note(Answer answer) {
    inFlight--;
    pace.answered(answer.sentNanos(), answer.endedNanos());
    ItemResponse response = answer.response();
    if (response != null) {
      created += response.status() == 201 ? 1 : 0;
      replaced += response.status() == 201 ? 0 : 1;
      requestUnits += response.requestCharge();
      lastWrittenNanos = answer.endedNanos();
      return;
    }
    Throwable error = Objects.requireNonNull(answer.error());
    OrreryException refusal = OrreryException.in(error);
    boolean throttled = refusal != null && refusal.status() == 429;
    if (throttled && answer.endedNanos() - lastWrittenNanos < STARVED_NANOS) {
      waiting.add(answer.row());
    } else if (failure == null) {
      String cause = Objects.requireNonNullElse(refusal, error).getMessage();
      failure = ImportException.at(answer.row().line(), cause + ".");
    }
  }
}
