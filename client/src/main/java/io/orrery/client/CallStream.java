package io.orrery.client;

import com.google.common.base.Throwables;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.netty.channel.EventLoop;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import io.orrery.client.Attempt.Cause;
import io.orrery.client.Attempt.Loss;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** One connection, its one stream, and the attempts that wait on it. Confined to the event loop. */
final class CallStream implements ClientResponseObserver<RequestBatch, ResponseBatch> {
  private static final long MAX_QUEUED_BYTES = 64 << 20;

  private final Endpoint endpoint;
  private final ManagedChannel channel;
  private final EventLoop loop;
  private final LongObjectMap<Attempt> pending = new LongObjectHashMap<>();
  private @Nullable BatchingStream<Request, RequestBatch> outbox;
  private long lastCallId;
  private boolean answeredOnce;
  private boolean closed;

  CallStream(Endpoint endpoint, ManagedChannel channel, EventLoop loop) {
    this.endpoint = endpoint;
    this.channel = channel;
    this.loop = loop;
  }

  void start() {
    OrreryGrpc.newStub(channel).call(this);
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  void send(Request.Builder request, Attempt attempt) {
    long callId = ++lastCallId;
    if (outbox != null && outbox.offer(request.setCallId(callId).build())) {
      pending.put(callId, attempt);
    } else {
      attempt.lost(new Loss(Cause.BACKLOG, "Too much is waiting to be sent to " + endpoint), false);
    }
  }

  void abandonOverdue(long nowNanos) {
    List<Long> overdue = new ArrayList<>();
    for (LongObjectMap.PrimitiveEntry<Attempt> entry : pending.entries()) {
      if (entry.value().shouldAbandon(nowNanos)) {
        overdue.add(entry.key());
      }
    }
    for (long callId : overdue) {
      Attempt attempt = pending.remove(callId);
      if (attempt != null) {
        attempt.lost(new Loss(Cause.ABANDONED, "No answer in time from " + endpoint), attempt.sent);
      }
    }
  }

  void close(Loss loss) {
    if (closed) {
      return;
    }
    closed = true;
    if (outbox != null) {
      outbox.close();
    }
    channel.shutdownNow();
    endpoint.streamClosed(loss);
    List<Attempt> attempts = new ArrayList<>(pending.values());
    pending.clear();
    // The server checks the key before it reads a request.
    boolean refused = loss.cause().isPermanent() && !answeredOnce;
    attempts.forEach(attempt -> attempt.lost(loss, attempt.sent && !refused));
  }

  @Override
  public void beforeStart(ClientCallStreamObserver<RequestBatch> stream) {
    outbox = new BatchingStream<>(stream, this::batch, loop, MAX_QUEUED_BYTES);
  }

  /** Leaves out what was abandoned in the queue: its caller was told that it was never sent. */
  private RequestBatch batch(List<Request> requests) {
    RequestBatch.Builder batch = RequestBatch.newBuilder();
    endpoint.renewProof(batch);
    for (Request request : requests) {
      Attempt attempt = pending.get(request.getCallId());
      if (attempt != null) {
        attempt.sent = true;
        batch.addRequests(request);
      }
    }
    return batch.build();
  }

  @Override
  public void onNext(ResponseBatch batch) {
    if (!loop.inEventLoop()) {
      later(() -> onNext(batch));
      return;
    }
    if (closed) {
      return;
    }
    answeredOnce = true;
    endpoint.heard();
    for (Response response : batch.getResponsesList()) {
      Attempt attempt = pending.remove(response.getCallId());
      if (attempt != null) {
        attempt.answered(response);
      }
    }
  }

  @Override
  public void onError(Throwable error) {
    later(() -> close(explain(error)));
  }

  @Override
  public void onCompleted() {
    later(() -> close(new Loss(Cause.DISCONNECTED, endpoint + " closed the connection")));
  }

  private void later(Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException clientClosed) {
      channel.shutdownNow();
    }
  }

  private Loss explain(Throwable error) {
    Status status = Status.fromThrowable(error);
    Throwable root = Throwables.getRootCause(error);
    String detail = status.getCause() == null ? status.getDescription() : root.getMessage();
    if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      return new Loss(Cause.WRONG_KEY, endpoint + " refused the key or token: " + detail);
    }
    if (status.getCode() == Status.Code.PERMISSION_DENIED) {
      return new Loss(Cause.FORBIDDEN, endpoint + " refused the connection: " + detail);
    }
    if (Throwables.getCausalChain(error).stream()
        .anyMatch(CertificateException.class::isInstance)) {
      return new Loss(
          Cause.UNTRUSTED,
          "The certificate of "
              + endpoint
              + " is not trusted; check the CA certificate: "
              + detail);
    }
    return new Loss(
        Cause.DISCONNECTED,
        (answeredOnce ? "Lost the connection to " : "Cannot reach ") + endpoint + ": " + detail);
  }
}
