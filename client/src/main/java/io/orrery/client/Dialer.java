package io.orrery.client;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.KeySignature;
import java.time.Instant;

/** Makes TLS channels whose streams are signed with a key, or carry a token. */
final class Dialer {
  private final SslContext tls;
  private final Credentials credentials;

  Dialer(Credentials credentials) {
    this.credentials = credentials;
    tls = credentials.trust(GrpcSslContexts.forClient());
  }

  Credentials.Proof proof() {
    return credentials.proof();
  }

  /** The signature is dated now, so the channel is good for one stream that starts at once. */
  ManagedChannel dial(HostAndPort address, EventLoop loop, Credentials.Proof proof) {
    String date = KeySignature.date(Instant.now());
    Metadata headers = new Metadata();
    headers.put(header(KeySignature.DATE_HEADER), date);
    headers.put(header(KeySignature.AUTHORIZATION_HEADER), proof.authorization(date));
    return NettyChannelBuilder.forAddress(address.getHost(), address.getPort())
        .eventLoopGroup(loop)
        .channelType(NioSocketChannel.class)
        .sslContext(tls)
        .directExecutor()
        .disableRetry()
        .disableServiceConfigLookUp()
        .flowControlWindow(BatchingStream.MAX_BATCH_BYTES)
        .maxInboundMessageSize(BatchingStream.MAX_BATCH_BYTES)
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .build();
  }

  private static Metadata.Key<String> header(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }
}
