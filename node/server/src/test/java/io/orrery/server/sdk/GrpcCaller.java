package io.orrery.server.sdk;

import static io.grpc.Metadata.ASCII_STRING_MARSHALLER;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Calls an account's endpoint with nothing but gRPC's generated stub. */
final class GrpcCaller implements AutoCloseable {
  private final ManagedChannel channel;
  private final Credential key;

  GrpcCaller(TestAccount account, String key) throws IOException {
    this.key = Credential.ofKey(key);
    channel =
        Grpc.newChannelBuilder(
                URI.create(account.endpoint()).getAuthority(),
                TlsChannelCredentials.newBuilder()
                    .trustManager(account.caCertificate().toFile())
                    .build())
            .maxInboundMessageSize(BatchingStream.MAX_BATCH_BYTES)
            .build();
  }

  Response call(Request request) {
    return call(key, request);
  }

  Response call(Credential as, Request request) {
    return stream(as, RequestBatch.newBuilder().addRequests(request).build()).join().get(0);
  }

  /** Sends the batches on a stream of their own, and gives all that comes back before it ends. */
  CompletableFuture<List<Response>> stream(RequestBatch... batches) {
    return stream(key, batches);
  }

  private CompletableFuture<List<Response>> stream(Credential as, RequestBatch... batches) {
    Metadata headers = new Metadata();
    as.headers("post", "grpc", "")
        .forEach(
            (name, value) -> headers.put(Metadata.Key.of(name, ASCII_STRING_MARSHALLER), value));
    Collector responses = new Collector();
    StreamObserver<RequestBatch> requests =
        OrreryGrpc.newStub(channel)
            .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
            .withDeadlineAfter(60, SECONDS)
            .call(responses);
    List.of(batches).forEach(requests::onNext);
    requests.onCompleted();
    return responses.all;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private static final class Collector implements StreamObserver<ResponseBatch> {
    final CompletableFuture<List<Response>> all = new CompletableFuture<>();
    private final List<Response> received = new ArrayList<>();

    @Override
    public void onNext(ResponseBatch batch) {
      received.addAll(batch.getResponsesList());
    }

    @Override
    public void onError(Throwable cause) {
      all.completeExceptionally(cause);
    }

    @Override
    public void onCompleted() {
      all.complete(received);
    }
  }
}
