package io.orrery.replication.net;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.base.Throwables;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's calls and messages to the others, by name. Raft's traffic goes this way too, so one
 * listener, one certificate and one table of faults cover everything.
 */
public final class PeerNetwork implements AutoCloseable {
  /** Runs on an event loop, so it must not block. */
  public interface Handler {
    CompletableFuture<Frame.Builder> handle(NodeInfo from, Frame frame);
  }

  private static final Logger LOG = LoggerFactory.getLogger(PeerNetwork.class);
  private static final long RECONNECT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final CompletableFuture<Frame.Builder> NO_ANSWER =
      failedFuture(new PeerException("a message has no answer", true));

  // Held here, since java.util.logging forgets the level of a logger that nobody refers to.
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger("io.grpc");

  static {
    // gRPC prints a stack trace whenever a peer hangs up or its name does not resolve.
    if (GRPC_LOG.getLevel() == null) {
      GRPC_LOG.setLevel(Level.SEVERE);
    }
  }

  private final NodeInfo self;
  private final PeerTls tls;
  private final SimulatedLinks links;
  private final NodeResources resources;
  private final Wire wire;
  private final PeerService service;
  private final Map<Frame.BodyCase, Handler> handlers = new EnumMap<>(Frame.BodyCase.class);
  private final Map<String, NodeInfo> directory = new ConcurrentHashMap<>();
  private final Map<String, Connection> connections = new ConcurrentHashMap<>();
  private @Nullable Server server;
  private volatile boolean closed;

  public PeerNetwork(NodeInfo self, PeerTls tls, SimulatedLinks links, NodeResources resources) {
    this.self = self;
    this.tls = tls;
    this.links = links;
    this.resources = resources;
    wire = new Wire(self, links, resources.timer());
    service =
        new PeerService(
            this::dispatch,
            node -> directory.put(node.getName(), node),
            wire,
            resources.eventLoops());
    directory.put(self.getName(), self);
  }

  public NodeInfo self() {
    return self;
  }

  public SimulatedLinks links() {
    return links;
  }

  /** Registers what answers one kind of call, before {@link #listen}. */
  public void onCall(Frame.BodyCase kind, Handler handler) {
    handlers.put(kind, handler);
  }

  /** Likewise for a message that has no answer. */
  public void onMessage(Frame.BodyCase kind, BiConsumer<NodeInfo, Frame> consumer) {
    onCall(
        kind,
        (from, frame) -> {
          consumer.accept(from, frame);
          return NO_ANSWER;
        });
  }

  public void listen(InetSocketAddress address) throws IOException {
    try {
      server =
          NettyServerBuilder.forAddress(address)
              .bossEventLoopGroup(resources.eventLoops())
              .workerEventLoopGroup(resources.eventLoops())
              .channelType(NioServerSocketChannel.class)
              .withOption(ChannelOption.SO_REUSEADDR, true)
              .sslContext(tls.server())
              .directExecutor()
              .flowControlWindow(Connection.WINDOW_BYTES)
              .maxInboundMessageSize(BatchingStream.MAX_BATCH_BYTES)
              .permitKeepAliveTime(Connection.KEEP_ALIVE_SECONDS / 2, TimeUnit.SECONDS)
              .keepAliveTime(2 * Connection.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
              .addService(service)
              .build()
              .start();
    } catch (IOException e) {
      if (Throwables.getRootCause(e) instanceof BindException cause) {
        throw new BindException(
            "cannot listen on %s:%d: %s"
                .formatted(address.getHostString(), address.getPort(), cause.getMessage()));
      }
      throw e;
    }
  }

  /** Notes a node's address, unless the configuration or the node itself has given one. */
  public void introduce(NodeInfo node) {
    directory.putIfAbsent(node.getName(), node);
  }

  public Collection<NodeInfo> knownNodes() {
    return directory.values();
  }

  /** Sends a message that may be lost. */
  public void send(String node, Frame.Builder message) {
    if (node.equals(self.getName())) {
      dispatch(self, message.build());
      return;
    }
    Connection connection = connectionTo(node);
    if (connection != null) {
      connection.send(message.build());
    }
  }

  /** Completes with the answer, or fails with a {@link PeerException}. */
  public CompletableFuture<Frame> call(String node, Frame.Builder call, long timeoutNanos) {
    if (node.equals(self.getName())) {
      return dispatch(self, call.build())
          .thenApply(Frame.Builder::build)
          .orTimeout(timeoutNanos, TimeUnit.NANOSECONDS);
    }
    Connection connection = connectionTo(node);
    return connection == null
        ? failedFuture(new PeerException(node + " cannot be reached", false))
        : connection.call(call, Monotonic.now() + timeoutNanos);
  }

  /** A closed connection tells of a dead process sooner than any timeout. */
  public boolean hungUp(String node) {
    return service.hungUp(node);
  }

  /** When a frame last came from another region. */
  public long heardFromAfarAt() {
    return wire.heardFromAfarAt();
  }

  public void tick() {
    long now = Monotonic.now();
    connections.values().forEach(connection -> connection.expireCalls(now));
  }

  @Override
  public void close() {
    synchronized (connections) {
      closed = true;
      connections.values().forEach(Connection::close);
    }
    if (server != null) {
      try {
        server.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private CompletableFuture<Frame.Builder> dispatch(NodeInfo from, Frame frame) {
    try {
      Handler handler = handlers.get(frame.getBodyCase());
      checkArgument(handler != null, "nothing here takes %s", frame.getBodyCase());
      return requireNonNull(handler).handle(from, frame);
    } catch (RuntimeException e) {
      if (!closed) {
        LOG.warn(
            "{} could not handle {} from {}",
            self.getName(),
            frame.getBodyCase(),
            from.getName(),
            e);
      }
      return failedFuture(e);
    }
  }

  private @Nullable Connection connectionTo(String node) {
    Connection connection = connections.get(node);
    if (connection != null && !worthReplacing(connection)) {
      return connection;
    }
    synchronized (connections) {
      connection = connections.get(node);
      NodeInfo peer = directory.get(node);
      if (!closed && peer != null && (connection == null || worthReplacing(connection))) {
        connection = new Connection(self, peer, tls, wire, resources.eventLoops().next());
        connections.put(node, connection);
      }
      return connection;
    }
  }

  private static boolean worthReplacing(Connection connection) {
    long failedAt = connection.failedAt();
    return failedAt != 0 && Monotonic.now() - failedAt > RECONNECT_NANOS;
  }
}
