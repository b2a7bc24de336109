package io.orrery.server.monitoring;

import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.orrery.engine.ClusterNode;
import io.orrery.replication.Mailbox;
import io.orrery.replication.NodeResources;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves metrics, liveness and readiness over plain HTTP, one request to a connection. It asks for
 * no key, so it shows nothing that a client has stored or named, and changes nothing.
 */
public final class MonitoringPort implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MonitoringPort.class);
  private static final int MAX_CONNECTIONS = 64;
  private static final int CONNECTION_SECONDS = 15;

  private final Supplier<List<ClusterNode>> nodes;
  private final Mailbox scrapes;
  private final ChannelGroup connections;
  private final Channel server;

  /** Returns once the port is bound. The supplier gives the process's running nodes. */
  public MonitoringPort(
      InetSocketAddress bind, Supplier<List<ClusterNode>> nodes, NodeResources resources)
      throws IOException {
    this.nodes = nodes;
    scrapes = new Mailbox(resources.workers(), () -> {}, e -> LOG.error("a scrape failed", e));
    connections = new DefaultChannelGroup(resources.eventLoops().next(), true);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(resources.eventLoops())
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(bind)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "Cannot serve metrics on port " + bind.getPort() + ": " + bound.cause().getMessage(),
          bound.cause());
    }
    server = bound.channel();
  }

  @Override
  public void close() {
    server.close().awaitUninterruptibly();
    connections.close().awaitUninterruptibly();
  }

  private void accept(Channel channel) {
    if (connections.size() >= MAX_CONNECTIONS) {
      channel.close();
      return;
    }
    connections.add(channel);
    Future<?> deadline =
        channel.eventLoop().schedule(() -> channel.close(), CONNECTION_SECONDS, TimeUnit.SECONDS);
    channel.closeFuture().addListener(closed -> deadline.cancel(false));
    channel.pipeline().addLast(new HttpServerCodec(), new FirstRequest());
  }

  private void serve(Channel channel, HttpRequest request) {
    if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
      answer(channel, METHOD_NOT_ALLOWED, "Only GET is served here.\n");
      return;
    }
    switch (new QueryStringDecoder(request.uri()).rawPath()) {
      case "/health/live" -> answer(channel, OK, "live\n");
      case "/health/ready" -> {
        List<ClusterNode> running = nodes.get();
        boolean ready = running.stream().anyMatch(ClusterNode::isReady);
        answer(channel, ready ? OK : SERVICE_UNAVAILABLE, ready ? "ready\n" : "not ready\n");
      }
      case "/metrics" -> {
        if (scrapes.backlog() >= MAX_CONNECTIONS) {
          answer(channel, SERVICE_UNAVAILABLE, "Too many scrapes are waiting.\n");
        } else {
          scrapes.execute(
              () ->
                  answer(
                      channel,
                      OK,
                      Metrics.scrape(nodes.get().stream().map(ClusterNode::reading).toList())));
        }
      }
      default -> answer(channel, NOT_FOUND, "Try /metrics, /health/live or /health/ready.\n");
    }
  }

  private static void answer(Channel channel, HttpResponseStatus status, String text) {
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(text.getBytes(UTF_8)));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
    channel.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
  }

  private final class FirstRequest extends SimpleChannelInboundHandler<HttpRequest> {
    private boolean served;

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
      if (request.decoderResult().isFailure()) {
        context.close();
      } else if (!served) {
        served = true;
        context.channel().config().setAutoRead(false);
        serve(context.channel(), request);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }
  }
}
