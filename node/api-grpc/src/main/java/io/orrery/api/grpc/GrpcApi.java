package io.orrery.api.grpc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.orrery.engine.Endpoints;
import io.orrery.engine.Gate;
import io.orrery.model.Admission;
import io.orrery.model.OrreryException;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;

/**
 * The Orrery service. Its server must use a direct executor and {@link #WATCHES}, and set {@link
 * #CONNECTION}.
 */
public final class GrpcApi {
  /** What the listener knows of a connection. gRPC makes its callbacks on {@code eventLoop}. */
  public record Connection(
      ScheduledExecutorService eventLoop, boolean secure, Admission.Seat seat) {}

  public static final Attributes.Key<Connection> CONNECTION = Attributes.Key.create("connection");

  public static final ServerStreamTracer.Factory WATCHES =
      new ServerStreamTracer.Factory() {
        @Override
        public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
          return new StreamWatch();
        }
      };

  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of(KeySignature.AUTHORIZATION_HEADER, Metadata.ASCII_STRING_MARSHALLER);
  private static final Metadata.Key<String> DATE =
      Metadata.Key.of(KeySignature.DATE_HEADER, Metadata.ASCII_STRING_MARSHALLER);

  private final Gate gate;
  private final Endpoints endpoints;

  private final Set<CallStream> streams = ConcurrentHashMap.newKeySet();
  private volatile boolean draining;

  public GrpcApi(Gate gate, Endpoints endpoints) {
    this.gate = gate;
    this.endpoints = endpoints;
  }

  public ServerServiceDefinition service() {
    return ServerServiceDefinition.builder(OrreryGrpc.SERVICE_NAME)
        .addMethod(
            OrreryGrpc.getCallMethod().toBuilder()
                .setRequestMarshaller(new BoundedBatches())
                .build(),
            this::startStream)
        .build();
  }

  /** Ends each stream with UNAVAILABLE, once the calls that it has begun are answered. */
  public void drain() {
    draining = true;
    streams.forEach(CallStream::drain);
  }

  private ServerCall.Listener<RequestBatch> startStream(
      ServerCall<RequestBatch, ResponseBatch> call, Metadata headers) {
    Connection connection = requireNonNull(call.getAttributes().get(CONNECTION));
    String authority = requireNonNullElse(call.getAuthority(), "");
    if (gate.dropsClients()) {
      return refuse(call, CallStream.OUTAGE);
    }
    Caller caller;
    try {
      caller =
          new Caller(
              gate,
              headers.get(AUTHORIZATION),
              headers.get(DATE),
              account -> withEndpoints(account, connection.secure(), authority));
      connection.seat().claim();
    } catch (OrreryException refusal) {
      return refuse(call, CallStream.statusOf(refusal));
    }
    return ServerCalls.<RequestBatch, ResponseBatch>asyncBidiStreamingCall(
            responses ->
                track(
                    new CallStream(
                        (ServerCallStreamObserver<ResponseBatch>) responses,
                        connection,
                        caller,
                        streams::remove)))
        .startCall(call, headers);
  }

  private static ServerCall.Listener<RequestBatch> refuse(ServerCall<?, ?> call, Status why) {
    call.close(why, new Metadata());
    return new ServerCall.Listener<>() {};
  }

  private CallStream track(CallStream stream) {
    streams.add(stream);
    if (draining) {
      stream.drain();
    }
    return stream;
  }

  private Response withEndpoints(Response response, boolean secure, String authority) {
    Response.Builder filled = response.toBuilder();
    if (response.hasAccount()) {
      filled
          .getAccountBuilder()
          .getRegionsBuilderList()
          .forEach(region -> region.setEndpoint(endpoints.of(region.getName(), secure, authority)));
    }
    return filled.build();
  }
}
