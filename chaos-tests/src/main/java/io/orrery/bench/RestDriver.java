package io.orrery.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.orrery.client.Credentials;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.ConsistencyLevel;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends signed Cosmos DB requests with as little work as it can, since it shares the cores with the
 * servers. It does not retry or reconnect.
 */
final class RestDriver implements Driver {
  private static final byte[] NO_BODY = {};

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("orrery-bench-rest", true), NioIoHandler.newFactory());
  private final List<Connection> lanes = new ArrayList<>();
  private final KeySignature signature;
  private final HostAndPort address;
  private final String containerLink;
  private final String sessionToken;
  private volatile String date = KeySignature.date(Instant.now());

  RestDriver(
      String endpoint,
      Credentials credentials,
      String containerLink,
      String sessionToken,
      int laneCount) {
    this.signature = credentials.signature();
    this.address = HostAndPort.fromString(URI.create(endpoint).getAuthority()).withDefaultPort(443);
    this.containerLink = containerLink;
    this.sessionToken = sessionToken;
    SslContext tls = credentials.trust(SslContextBuilder.forClient());
    loop.scheduleAtFixedRate(() -> date = KeySignature.date(Instant.now()), 1, 1, TimeUnit.SECONDS);
    for (int lane = 0; lane < laneCount; lane++) {
      lanes.add(new Connection(tls));
    }
  }

  @Override
  public CompletableFuture<?> create(int lane, long number, byte[] json) {
    String headers =
        "content-type: application/json\r\nprefer: return=minimal\r\ncontent-length: "
            + json.length;
    String head = head("POST", containerLink + "/docs", containerLink, keyHeader(number) + headers);
    return lanes.get(lane).send(head, json, 201);
  }

  @Override
  public CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level) {
    String link = containerLink + "/docs/" + Documents.id(number);
    String headers =
        level == ConsistencyLevel.STRONG
            ? "x-ms-consistency-level: Strong"
            : "x-ms-consistency-level: Session\r\nx-ms-session-token: " + sessionToken;
    return lanes.get(lane).send(head("GET", link, link, keyHeader(number) + headers), NO_BODY, 200);
  }

  @Override
  public CompletableFuture<List<byte[]>> query(int lane, Queries.Kind kind, long parameter) {
    String body =
        "{\"query\":\""
            + kind.sql
            + "\",\"parameters\":[{\"name\":\"@n\",\"value\":"
            + parameter
            + "}]}";
    return rest(lanes.get(lane), body.getBytes(UTF_8), "", new ArrayList<>());
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private CompletableFuture<List<byte[]>> rest(
      Connection connection, byte[] query, String from, List<byte[]> rows) {
    String headers =
        "content-type: application/query+json\r\nx-ms-documentdb-query-enablecrosspartition: true"
            + "\r\nx-ms-consistency-level: Session\r\nx-ms-session-token: "
            + sessionToken
            + "\r\nx-ms-continuation: "
            + from
            + "\r\ncontent-length: "
            + query.length;
    return connection
        .send(head("POST", containerLink + "/docs", containerLink, headers), query, 200)
        .thenCompose(
            page -> {
              rows.addAll(Queries.rowsOf(page));
              return connection.continuation.isEmpty()
                  ? CompletableFuture.completedFuture(rows)
                  : rest(connection, query, connection.continuation, rows);
            });
  }

  private static String keyHeader(long number) {
    return "x-ms-documentdb-partitionkey: [\"" + Documents.key(number) + "\"]\r\n";
  }

  private String head(String verb, String path, String link, String headers) {
    String now = date;
    return verb
        + " /"
        + path
        + " HTTP/1.1\r\nhost: "
        + address
        + "\r\nx-ms-version: 2020-07-15\r\nx-ms-date: "
        + now
        + "\r\nauthorization: "
        + signature.authorization(verb, "docs", link, now)
        + "\r\n"
        + headers
        + "\r\n\r\n";
  }

  private final class Connection extends SimpleChannelInboundHandler<FullHttpResponse> {
    private final ChannelFuture connected;
    private volatile @Nullable CompletableFuture<byte[]> answer;
    private volatile int expectedStatus;
    private volatile String continuation = "";

    Connection(SslContext tls) {
      ChannelInitializer<Channel> pipeline =
          new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
              channel
                  .pipeline()
                  .addLast(
                      tls.newHandler(channel.alloc(), address.getHost(), address.getPort()),
                      new HttpResponseDecoder(),
                      new HttpObjectAggregator(2 * Documents.MAX_BYTES),
                      Connection.this);
            }
          };
      connected =
          new Bootstrap()
              .group(loop)
              .channel(NioSocketChannel.class)
              .handler(pipeline)
              .connect(address.getHost(), address.getPort())
              .awaitUninterruptibly();
    }

    CompletableFuture<byte[]> send(String head, byte[] body, int status) {
      Channel channel = connected.channel();
      CompletableFuture<byte[]> result = new CompletableFuture<>();
      expectedStatus = status;
      answer = result;
      if (!channel.isActive()) {
        fail(new IOException("No connection to " + address, connected.cause()));
        return result;
      }
      ByteBuf request = channel.alloc().buffer(head.length() + body.length);
      ByteBufUtil.writeAscii(request, head);
      channel.writeAndFlush(request.writeBytes(body), channel.voidPromise());
      return result;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
      CompletableFuture<byte[]> waiting = answer;
      if (response.status().code() != expectedStatus) {
        fail(new IOException(response.status() + ": " + response.content().toString(UTF_8)));
      } else if (waiting != null) {
        continuation = response.headers().get("x-ms-continuation", "");
        waiting.complete(ByteBufUtil.getBytes(response.content()));
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      fail(new IOException(address + " closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
      fail(cause);
    }

    private void fail(Throwable cause) {
      CompletableFuture<byte[]> waiting = answer;
      if (waiting != null) {
        waiting.completeExceptionally(cause);
      }
    }
  }
}
