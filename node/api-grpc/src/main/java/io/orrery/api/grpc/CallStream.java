package io.orrery.api.grpc;

import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.orrery.model.Admission;
import io.orrery.model.OrreryException;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one client's stream. A call counts against the stream's limits until its response has been
 * handed to gRPC, so a client that sends too fast or reads too slowly is held back by flow control
 * and loses nothing. Only {@link #respond} and {@link #drain} run outside the event loop.
 */
final class CallStream implements StreamObserver<RequestBatch> {
  static final Status OUTAGE = Status.UNAVAILABLE.withDescription("The region is out of service.");

  private static final Status STOPPING =
      Status.UNAVAILABLE.withDescription("The node is stopping.");
  private static final Logger LOG = LoggerFactory.getLogger(CallStream.class);
  private static final int MAX_OPEN_CALLS = 1024;
  private static final long MAX_HELD_BYTES = 16 << 20;
  private static final int CHECKS_PER_PATIENCE = 6;

  /** About what a call takes in memory beside its bytes. */
  private static final int CALL_BYTES = 256;

  /** Up to this size a batch may be one of many small calls, which are never cut off. */
  private static final int USUAL_BATCH_BYTES = 512 << 10;

  private final ServerCallStreamObserver<ResponseBatch> stream;
  private final Executor eventLoop;
  private final Admission.Seat seat;
  private final Caller caller;
  private final StreamLoad load;
  private final Future<?> checks;
  private final Consumer<CallStream> onEnd;
  private final BatchingStream<Response, ResponseBatch> responses;

  /** What is left of the latest batch. The next is asked for only when this is empty. */
  private final Queue<Request> waiting = new ArrayDeque<>();

  /** The size of the requests being carried out and of the responses not yet sent. */
  private final AtomicLong heldBytes = new AtomicLong();

  /** By call id, to cancel if the client leaves. */
  private final Map<Long, CompletableFuture<Response>> queries = new ConcurrentHashMap<>();

  private int openCalls;
  private long waitingBytes;
  private boolean awaitingBatch = true;
  private boolean halfClosed;
  private boolean draining;
  private boolean ended;

  CallStream(
      ServerCallStreamObserver<ResponseBatch> stream,
      GrpcApi.Connection connection,
      Caller caller,
      Consumer<CallStream> onEnd) {
    this.stream = stream;
    this.caller = caller;
    eventLoop = connection.eventLoop();
    seat = connection.seat();
    load = new StreamLoad(seat);
    this.onEnd = onEnd;
    // The limits here bound its queue, so it never has to refuse a response.
    responses = new BatchingStream<>(stream, this::release, eventLoop, Long.MAX_VALUE);
    long period = seat.patience().toMillis() / CHECKS_PER_PATIENCE;
    checks =
        connection
            .eventLoop()
            .scheduleWithFixedDelay(this::check, period, period, TimeUnit.MILLISECONDS);
    StreamWatch.CURRENT.get().onBytes(this::onBytes);
    stream.setOnCancelHandler(this::end);
    stream.disableAutoRequest();
    stream.request(1);
  }

  static Status statusOf(OrreryException refusal) {
    Status status =
        switch (refusal.status()) {
          case 401 -> Status.UNAUTHENTICATED;
          case 403 -> Status.PERMISSION_DENIED;
          case 429 -> Status.RESOURCE_EXHAUSTED;
          default -> Status.UNAVAILABLE;
        };
    return status.withDescription(refusal.getMessage());
  }

  @Override
  public void onNext(RequestBatch batch) {
    if (batch.equals(BoundedBatches.REFUSED)) {
      fail(
          Status.INVALID_ARGUMENT.withDescription(
              "A batch must be well formed, with up to " + BoundedBatches.MAX_FIELDS + " fields."));
      return;
    }
    awaitingBatch = false;
    load.arrived();
    caller.renew(batch);
    for (Request request : batch.getRequestsList()) {
      waiting.add(request);
      waitingBytes += request.getSerializedSize();
    }
    advance();
  }

  @Override
  public void onError(Throwable cause) {
    end();
  }

  @Override
  public void onCompleted() {
    halfClosed = true;
    advance();
  }

  void drain() {
    eventLoop.execute(
        () -> {
          draining = true;
          advance();
        });
  }

  private void onBytes(long bytes) {
    long arriving = load.arrive(bytes);
    reportLoad();
    if (arriving > USUAL_BATCH_BYTES && !seat.hasRoomFor(0)) {
      eventLoop.execute(() -> fail(statusOf(seat.noRoom())));
    }
  }

  /** Every call is checked as it starts. This is for a client that sends or reads nothing. */
  private void check() {
    reportLoad();
    if (stream.isReady()) {
      load.noteKeptUp();
    }
    try {
      if (load.isClientSlow()) {
        seat.close();
      } else if (openCalls == 0) {
        caller.check();
      }
    } catch (OrreryException refusal) {
      fail(statusOf(refusal));
    }
  }

  private void reportLoad() {
    if (ended) {
      load.arrived();
    }
    load.report(
        ended
            ? 0
            : heldBytes.get() + waitingBytes + (long) CALL_BYTES * (openCalls + waiting.size()));
  }

  private void advance() {
    if (caller.isDropped()) {
      fail(OUTAGE);
    } else if (draining && openCalls == 0) {
      fail(STOPPING);
    }
    if (ended || draining) {
      return;
    }
    while (!waiting.isEmpty() && openCalls < MAX_OPEN_CALLS && heldBytes.get() < MAX_HELD_BYTES) {
      int size = waiting.element().getSerializedSize();
      boolean hasRoom = seat.hasRoomFor(size);
      // With calls of its own to wait for, a stream is held back rather than refused.
      if (!hasRoom && openCalls > 0) {
        break;
      }
      waitingBytes -= size;
      start(waiting.remove(), hasRoom);
      reportLoad();
    }
    reportLoad();
    if (ended || !waiting.isEmpty()) {
      return;
    }
    if (halfClosed && openCalls == 0) {
      end();
      stream.onCompleted();
    } else if (!awaitingBatch) {
      awaitingBatch = true;
      // Last, because it may deliver the batch before it returns.
      stream.request(1);
    }
  }

  private void start(Request request, boolean hasRoom) {
    long callId = request.getCallId();
    int size = request.getSerializedSize();
    openCalls++;
    heldBytes.addAndGet(size);
    CompletableFuture<Response> answer =
        hasRoom
            ? caller.execute(request)
            : CompletableFuture.completedFuture(seat.noRoom().toResponse());
    if (request.hasQuery()) {
      queries.put(callId, answer);
      answer.whenComplete((response, failure) -> queries.remove(callId));
    }
    answer.whenComplete(
        (response, failure) -> {
          if (!answer.isCancelled()) {
            respond(callId, size, failure == null ? response : internalError(failure));
          }
        });
  }

  private void respond(long callId, int requestSize, Response answer) {
    if (caller.isDropped()) {
      eventLoop.execute(() -> fail(OUTAGE));
      return;
    }
    Response response =
        answer.getCallId() == callId ? answer : answer.toBuilder().setCallId(callId).build();
    heldBytes.addAndGet(response.getSerializedSize() - requestSize);
    responses.offer(response);
  }

  /** Makes a batch of responses that are about to be written, and frees their room. */
  private ResponseBatch release(List<Response> batch) {
    long size = 0;
    for (Response response : batch) {
      size += response.getSerializedSize();
    }
    heldBytes.addAndGet(-size);
    openCalls -= batch.size();
    load.noteKeptUp();
    reportLoad();
    if (halfClosed || draining || !waiting.isEmpty()) {
      eventLoop.execute(this::advance);
    }
    return ResponseBatch.newBuilder().addAllResponses(batch).build();
  }

  private void fail(Status status) {
    if (!ended) {
      end();
      stream.onError(status.asException());
    }
  }

  private void end() {
    ended = true;
    checks.cancel(false);
    waiting.clear();
    reportLoad();
    responses.close();
    queries.values().forEach(query -> query.cancel(false));
    onEnd.accept(this);
  }

  private static Response internalError(Throwable failure) {
    LOG.error("A call failed", failure);
    return new OrreryException(500, 0, "The call failed; see the server's log.").toResponse();
  }
}
