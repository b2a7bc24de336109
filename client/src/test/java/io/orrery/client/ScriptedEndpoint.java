package io.orrery.client;

import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A real gRPC endpoint that answers from a script, and with 200 once that has run out. */
final class ScriptedEndpoint extends OrreryGrpc.OrreryImplBase implements ServerInterceptor {
  /** In a script, takes the request and never answers it. */
  static final Response HOLD = Response.newBuilder().setMessage("hold").build();

  /** In a script, takes the request and breaks the stream. */
  static final Response BREAK = Response.newBuilder().setMessage("break").build();

  /** Stopping a server abruptly is the point here, and not worth a stack trace. */
  private static final Logger CONNECTION_LOG =
      Logger.getLogger("io.grpc.netty.NettyServerTransport.connections");

  static {
    CONNECTION_LOG.setLevel(Level.WARNING);
  }

  /** Every request but the reads of the account. */
  final List<Request> received = new CopyOnWriteArrayList<>();

  final AtomicInteger streams = new AtomicInteger();
  volatile Function<Request, Response> otherwise = request -> status(200, 0);
  volatile boolean silent;

  private final String name;
  private final ScriptedCluster cluster;
  private final Queue<Response> script = new ConcurrentLinkedQueue<>();
  private Server server;
  private int port;

  ScriptedEndpoint(String name, ScriptedCluster cluster) throws IOException {
    this.name = name;
    this.cluster = cluster;
    start();
  }

  static Response status(int status, int subStatus) {
    return Response.newBuilder().setStatus(status).setSubStatus(subStatus).build();
  }

  void start() throws IOException {
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port))
            .useTransportSecurity(
                ScriptedCluster.CERTIFICATE.certificate(), ScriptedCluster.CERTIFICATE.privateKey())
            .maxInboundMessageSize(BatchingStream.MAX_BATCH_BYTES)
            .directExecutor()
            .addService(this)
            .intercept(this)
            .build()
            .start();
    port = server.getPort();
  }

  void stop() throws InterruptedException {
    server.shutdownNow().awaitTermination();
  }

  String url() {
    return "https://localhost:" + port;
  }

  void answer(Response... responses) {
    script.addAll(List.of(responses));
  }

  Request last() {
    return received.get(received.size() - 1);
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    String date = headers.get(Metadata.Key.of("x-ms-date", Metadata.ASCII_STRING_MARSHALLER));
    String given = headers.get(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER));
    if (!ScriptedCluster.SIGNATURE.authorization("post", "grpc", "", date).equals(given)) {
      call.close(Status.UNAUTHENTICATED.withDescription("wrong signature"), new Metadata());
      return new ServerCall.Listener<>() {};
    }
    return next.startCall(call, headers);
  }

  @Override
  public StreamObserver<RequestBatch> call(StreamObserver<ResponseBatch> out) {
    streams.incrementAndGet();
    return new StreamObserver<>() {
      @Override
      public void onNext(RequestBatch batch) {
        ResponseBatch.Builder answers = ResponseBatch.newBuilder();
        for (Request request : batch.getRequestsList()) {
          Response response = respond(request);
          if (response == BREAK) {
            out.onError(Status.UNAVAILABLE.asException());
            return;
          }
          if (response != HOLD) {
            answers.addResponses(
                response.toBuilder().setCallId(request.getCallId()).setRegion(name));
          }
        }
        if (answers.getResponsesCount() > 0) {
          out.onNext(answers.build());
        }
      }

      @Override
      public void onError(Throwable error) {}

      @Override
      public void onCompleted() {
        out.onCompleted();
      }
    };
  }

  private Response respond(Request request) {
    if (!request.hasReadAccount()) {
      received.add(request);
    }
    if (silent) {
      return HOLD;
    }
    if (request.hasReadAccount()) {
      return status(200, 0).toBuilder().setAccount(cluster.account()).build();
    }
    Response scripted = script.poll();
    return scripted != null ? scripted : otherwise.apply(request);
  }
}
