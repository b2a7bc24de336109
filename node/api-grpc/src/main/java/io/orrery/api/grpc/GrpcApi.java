package io.orrery.api.grpc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.orrery.engine.Endpoints;
import io.orrery.engine.Gate;
import io.orrery.model.Authenticator;
import io.orrery.model.OrreryException;
import io.orrery.model.Principal;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** The Orrery service. Its server must use a direct executor, and set {@link #CONNECTION}. */
public final class GrpcApi {
  /** What the listener knows of a connection. gRPC makes its callbacks on {@code eventLoop}. */
  public record Connection(Executor eventLoop, boolean secure) {}

  public static final Attributes.Key<Connection> CONNECTION = Attributes.Key.create("connection");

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
    return ServerServiceDefinition.builder(OrreryGrpc.getServiceDescriptor())
        .addMethod(OrreryGrpc.getCallMethod(), this::startStream)
        .build();
  }

  /** Ends each stream with UNAVAILABLE, once the calls that it has begun are answered. */
  public void drain() {
    draining = true;
    streams.forEach(CallStream::drain);
  }

  private ServerCall.Listener<RequestBatch> startStream(
      ServerCall<RequestBatch, ResponseBatch> call, Metadata headers) {
    Principal principal;
    try {
      principal = admit(headers);
    } catch (StatusException refusal) {
      call.close(refusal.getStatus(), new Metadata());
      return new ServerCall.Listener<>() {};
    }
    Connection connection = requireNonNull(call.getAttributes().get(CONNECTION));
    String authority = requireNonNullElse(call.getAuthority(), "");
    return ServerCalls.<RequestBatch, ResponseBatch>asyncBidiStreamingCall(
            responses ->
                track(
                    new CallStream(
                        (ServerCallStreamObserver<ResponseBatch>) responses,
                        connection.eventLoop(),
                        request -> execute(principal, request, connection.secure(), authority),
                        gate::dropsClients,
                        streams::remove)))
        .startCall(call, headers);
  }

  private CallStream track(CallStream stream) {
    streams.add(stream);
    if (draining) {
      stream.drain();
    }
    return stream;
  }

  private Principal admit(Metadata headers) throws StatusException {
    if (gate.dropsClients()) {
      throw CallStream.OUTAGE.asException();
    }
    try {
      return gate.authenticate(
          new Authenticator.Credentials(headers.get(AUTHORIZATION), headers.get(DATE), null),
          KeySignature.GRPC_VERB,
          KeySignature.GRPC_TYPE,
          "");

    } catch (OrreryException e) {
      Status status =
          switch (e.status()) {
            case 401 -> Status.UNAUTHENTICATED;
            case 403 -> Status.PERMISSION_DENIED;
            default -> Status.UNAVAILABLE;
          };
      throw status.withDescription(e.getMessage()).asException();
    }
  }

  private CompletableFuture<Response> execute(
      Principal principal, Request request, boolean secure, String authority) {
    CompletableFuture<Response> response = gate.execute(principal, request);
    return request.hasReadAccount()
        ? response.thenApply(account -> withEndpoints(account, secure, authority))
        : response;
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
