package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something to ask of the cluster. Nothing is sent until {@link #execute} or {@link #executeAsync}
 * is called, and each such call is an operation of its own. Not for sharing between threads.
 */
public class Operation<T> {
  final Request.Builder request;
  @Nullable String region;
  Call.@Nullable Scope scope;

  private final Transport transport;
  private final Call.Kind kind;
  private final Function<Response, T> decoder;
  private Duration timeout;
  private int toleratedStatus;
  private @Nullable Function<Request, CompletableFuture<Request>> preparation;

  Operation(
      Transport transport, Call.Kind kind, Request.Builder request, Function<Response, T> decoder) {
    this.transport = transport;
    this.kind = kind;
    this.request = request;
    this.decoder = decoder;
    this.timeout = kind.isLengthy() ? transport.settings().adminTimeout() : transport.timeout();
  }

  /** Replaces the client's timeout, which covers all attempts together. */
  @CanIgnoreReturnValue
  public Operation<T> timeout(Duration limit) {
    timeout = Settings.checkTimeout(limit);
    return this;
  }

  /**
   * Runs the operation and waits for it.
   *
   * @throws OrreryException if it fails, or if the thread is interrupted
   */
  @CanIgnoreReturnValue
  public final T execute() {
    transport.checkMayBlock();
    return await(executeAsync(), kind.changes);
  }

  /** An interrupt leaves the outcome unknown if what is awaited {@code changes} anything. */
  @CanIgnoreReturnValue
  static <T> T await(CompletableFuture<T> result, boolean changes) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      result.cancel(false);
      Thread.currentThread().interrupt();
      throw withStack(new OrreryException(408, 0, "Interrupted while waiting", changes));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof OrreryException failure) {
        throw withStack(failure);
      }
      throw new IllegalStateException("Cannot understand the server's answer", e.getCause());
    }
  }

  /**
   * Starts the operation without blocking. The future completes on the client's I/O thread, so a
   * stage that blocks needs an executor of its own. Cancelling it stops further attempts.
   */
  public final CompletableFuture<T> executeAsync() {
    Request asked = request.build();
    return preparation == null ? send(asked) : preparation.apply(asked).thenCompose(this::send);
  }

  /** Has each execution complete its request from something that it looks up first. */
  final Operation<T> preparedBy(Function<Request, CompletableFuture<Request>> lookUp) {
    preparation = lookUp;
    return this;
  }

  private CompletableFuture<T> send(Request asked) {
    Call call = new Call(kind, asked, timeout, region, scope);
    return transport.submit(call, toleratedStatus, decoder);
  }

  /** Counts one failing status as success. */
  final Operation<T> tolerating(int status) {
    toleratedStatus = status;
    return this;
  }

  private static OrreryException withStack(OrreryException failure) {
    failure.setStackTrace(new Throwable().getStackTrace());
    return failure;
  }
}
