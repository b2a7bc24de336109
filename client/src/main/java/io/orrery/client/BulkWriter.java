package io.orrery.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.client.BulkQueue.Entry;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends many operations on one container in few requests. Each stands alone, and those on one item
 * are applied in the order in which they were added. It holds 4,096 operations or 32 MB at most.
 * Threads may share it.
 *
 * <p>The answer to a write leaves the item out. Futures complete on the client's I/O thread.
 */
public final class BulkWriter implements AutoCloseable {
  private static final long MAX_BACKOFF_MILLIS = 200;

  private final Transport transport;
  private final Call.Scope scope;
  private final Target target;
  private final ItemNames names;

  // These are guarded by the queue. No future is completed while its lock is held.
  private final BulkQueue queue = new BulkQueue();
  private CompletableFuture<Void> room = CompletableFuture.completedFuture(null);
  private CompletableFuture<Void> idle = CompletableFuture.completedFuture(null);
  private @Nullable OrreryException firstFailure;
  private int unreported;
  private boolean closed;

  BulkWriter(Transport transport, Call.Scope scope, Target target, List<String> keyPaths) {
    this.transport = transport;
    this.scope = scope;
    this.target = target;
    this.names = new ItemNames(keyPaths);
  }

  /** Waits until there is room, but not for the write. */
  @CanIgnoreReturnValue
  public CompletableFuture<ItemResponse> add(Write write) {
    return waitToAdd(write);
  }

  /** The write region answers it, after the operations on its item that were added before. */
  @CanIgnoreReturnValue
  public CompletableFuture<ItemResponse> add(Read read) {
    return waitToAdd(read);
  }

  /** Never waits. Returns null, and adds nothing, if there is no room; see {@link #whenRoom}. */
  public @Nullable CompletableFuture<ItemResponse> offer(Write write) {
    Entry entry = entry(write);
    return admit(entry) ? entry.result : null;
  }

  /** Completes when there is room for an operation, which another thread may then take. */
  public CompletableFuture<Void> whenRoom() {
    synchronized (queue) {
      if (!queue.hasRoom() && room.isDone()) {
        room = new CompletableFuture<>();
      }
      return room.copy();
    }
  }

  /**
   * Waits until no operation is left.
   *
   * @throws OrreryException the first failure since the last flush, if there was one
   */
  public void flush() {
    transport.checkMayBlock();
    Operation.await(flushAsync(), true);
  }

  /** Like {@link #flush}, without blocking. */
  public CompletableFuture<Void> flushAsync() {
    CompletableFuture<Void> drained;
    synchronized (queue) {
      if (!isIdle() && idle.isDone()) {
        idle = new CompletableFuture<>();
      }
      drained = idle;
    }
    return drained.thenRun(this::throwFirstFailure);
  }

  /** Refuses further operations, and flushes. */
  @Override
  public void close() {
    synchronized (queue) {
      closed = true;
    }
    flush();
  }

  private void throwFirstFailure() {
    synchronized (queue) {
      OrreryException failure = firstFailure;
      firstFailure = null;
      if (failure != null) {
        throw failure;
      }
    }
  }

  private boolean isIdle() {
    return queue.isEmpty() && unreported == 0;
  }

  private CompletableFuture<ItemResponse> waitToAdd(Operation<ItemResponse> operation) {
    transport.checkMayBlock();
    Entry entry = entry(operation);
    while (!admit(entry)) {
      Operation.await(whenRoom(), false);
    }
    return entry.result;
  }

  private Entry entry(Operation<ItemResponse> operation) {
    WriteItem step = Steps.of(operation, target);
    boolean writes = step.getKind() != WriteItem.Kind.READ;
    return new Entry(step.toBuilder().setMinimal(writes).build(), names.of(step));
  }

  private boolean admit(Entry entry) {
    synchronized (queue) {
      if (closed) {
        throw new IllegalStateException("The bulk writer is closed");
      }
      if (!queue.hasRoom()) {
        return false;
      }
      queue.add(entry);
    }
    sendReady();
    return true;
  }

  private void sendReady() {
    while (true) {
      List<Entry> entries;
      synchronized (queue) {
        entries = queue.takeRequest();
      }
      if (entries.isEmpty()) {
        return;
      }
      CompletableFuture<Response> sent = send(entries);
      CompletableFuture<Void> settled =
          sent.handle(
              (response, error) -> {
                settle(entries, response, error == null ? null : OrreryException.in(error));
                return null;
              });
      // Looping over what is already done keeps the stack from growing.
      if (!settled.isDone()) {
        settled.thenRun(this::sendReady);
      }
    }
  }

  private CompletableFuture<Response> send(List<Entry> entries) {
    Request.Builder request = Request.newBuilder().setTarget(target);
    WriteItem first = entries.get(0).step;
    // An item of the greatest size may not fit in a batch.
    boolean alone = entries.size() == 1 && first.getKind() != WriteItem.Kind.READ;
    if (alone) {
      request.setWriteItem(first);
    } else {
      entries.forEach(entry -> request.getBatchBuilder().addOperations(entry.step));
    }
    Operation<Response> operation =
        new Operation<>(
            transport,
            Call.Kind.WRITE,
            request,
            response -> {
              Response whole = alone ? response.toBuilder().addResults(response).build() : response;
              if (whole.getResultsCount() != entries.size()) {
                throw new IllegalStateException("it has not one result for each operation");
              }
              return whole;
            });
    operation.scope = scope;
    return operation.executeAsync();
  }

  private void settle(List<Entry> entries, Response whole, @Nullable OrreryException failure) {
    List<Runnable> reports = new ArrayList<>();
    synchronized (queue) {
      queue.requestEnded();
      unreported++;
      for (int index = 0; index < entries.size(); index++) {
        Entry entry = entries.get(index);
        if (failure != null) {
          fail(entry, failure, reports);
        } else {
          settle(entry, whole, whole.getResults(index), reports);
        }
      }
    }
    reports.forEach(Runnable::run);
    List<CompletableFuture<Void>> signals = new ArrayList<>();
    synchronized (queue) {
      unreported--;
      if (queue.hasRoom()) {
        signals.add(room);
        room = CompletableFuture.completedFuture(null);
      }
      if (isIdle()) {
        signals.add(idle);
        idle = CompletableFuture.completedFuture(null);
      }
    }
    signals.forEach(signal -> signal.complete(null));
  }

  private void settle(Entry entry, Response whole, Response part, List<Runnable> reports) {
    int status = part.getStatus();
    if (status < 400) {
      queue.end(entry);
      Json json = transport.settings().json();
      reports.add(() -> entry.result.complete(Steps.answer(whole, part, json)));
    } else if (Verdict.of(part) == Verdict.SESSION_LOST) {
      Session.Tokens lost = scope.session().tokens(scope.name());
      Runnable forget = () -> scope.session().forgetLost(scope.name(), part.getRangeId(), lost);
      fail(entry, new SessionLostException(part.getMessage(), false, forget), reports);
    } else if (!(status == 429 || status == 410 || status == 503) || !retry(entry, part)) {
      boolean unknown = status == 408 || status == 500;
      String message = part.getMessage();
      fail(entry, new OrreryException(status, part.getSubStatus(), message, unknown), reports);
    }
  }

  /** The operation was not applied, so it goes in a new request, while the timeout allows. */
  private boolean retry(Entry entry, Response refusal) {
    long now = System.nanoTime();
    if (entry.refusals++ == 0) {
      entry.firstRefusedNanos = now;
    }
    long backoff = Math.min(MAX_BACKOFF_MILLIS, 2L << Math.min(entry.refusals, 10));
    long delay = Math.max(backoff, refusal.getRetryAfterMillis());
    if (now + MILLISECONDS.toNanos(delay) - entry.firstRefusedNanos
        > transport.timeout().toNanos()) {
      return false;
    }
    CompletableFuture.delayedExecutor(delay, MILLISECONDS, Runnable::run)
        .execute(
            () -> {
              synchronized (queue) {
                queue.makeReady(entry);
              }
              sendReady();
            });
    return true;
  }

  private void fail(Entry entry, OrreryException failure, List<Runnable> reports) {
    if (firstFailure == null) {
      firstFailure = failure;
    }
    reports.add(() -> entry.result.completeExceptionally(failure));
    if (!failure.outcomeUnknown()) {
      queue.end(entry);
      return;
    }
    // It may yet be applied, and so after those that were to follow it.
    OrreryException withheld =
        new OrreryException(
            424, 0, "Not sent: an earlier operation on the item has an unknown outcome", false);
    for (Entry follower : queue.endWithFollowers(entry)) {
      reports.add(() -> follower.result.completeExceptionally(withheld));
    }
  }
}
