package io.orrery.replication.net;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.FrameBatch;
import io.orrery.proto.peer.PeerGrpc;
import io.orrery.replication.Monotonic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One stream to another node, and the calls waiting for an answer on it. Once it has failed it is
 * replaced whole, so that the node's name is resolved afresh.
 */
final class Connection implements ClientResponseObserver<FrameBatch, FrameBatch> {
  static final int WINDOW_BYTES = 4 << 20;
  static final int KEEP_ALIVE_SECONDS = 10;

  private record Call(CompletableFuture<Frame> answer, long deadline) {}

  private final NodeInfo self;
  private final NodeInfo peer;
  private final Wire wire;
  private final EventLoop loop;
  private final ManagedChannel channel;
  private final Map<Long, Call> calls = new ConcurrentHashMap<>();
  private final AtomicLong lastCallId = new AtomicLong();
  private @Nullable BatchingStream<Frame, FrameBatch> stream;
  private volatile boolean used;
  private volatile long failedAt;

  Connection(NodeInfo self, NodeInfo peer, PeerTls tls, Wire wire, EventLoop loop) {
    this.self = self;
    this.peer = peer;
    this.wire = wire;
    this.loop = loop;
    HostAndPort address = HostAndPort.fromString(peer.getAddress());
    channel =
        NettyChannelBuilder.forAddress(address.getHost(), address.getPort())
            .eventLoopGroup(loop)
            .channelType(NioSocketChannel.class)
            .withOption(ChannelOption.CONNECT_TIMEOUT_MILLIS, 2000)
            .sslContext(tls.client())
            .overrideAuthority(tls.authority())
            .proxyDetector(target -> null)
            .directExecutor()
            .disableRetry()
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(BatchingStream.MAX_BATCH_BYTES)
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .build();
    PeerGrpc.newStub(channel).link(this);
  }

  NodeInfo peer() {
    return peer;
  }

  /** Zero while the connection works or is being made. */
  long failedAt() {
    return failedAt;
  }

  boolean send(Frame frame) {
    return failedAt == 0 && wire.transmit(peer, frame, requireNonNull(stream)::offer);
  }

  CompletableFuture<Frame> call(Frame.Builder frame, long deadline) {
    long id = lastCallId.incrementAndGet();
    CompletableFuture<Frame> answer = new CompletableFuture<>();
    calls.put(id, new Call(answer, deadline));
    if (!send(frame.setCallId(id).build())) {
      fail(id, "cannot be reached", false);
    }
    return answer;
  }

  void expireCalls(long now) {
    calls.forEach(
        (id, call) -> {
          if (call.deadline() <= now) {
            fail(id, "did not answer in time", true);
          }
        });
  }

  void close() {
    failedAt = Monotonic.now();
    // On the loop, where the stream is written, so that `used` is final and no lock is taken twice.
    loop.execute(
        () -> {
          requireNonNull(stream).close();
          calls.keySet().forEach(id -> fail(id, "is not connected", used));
          channel.shutdownNow();
        });
  }

  @Override
  public void beforeStart(ClientCallStreamObserver<FrameBatch> requests) {
    stream = new BatchingStream<>(requests, this::batch, loop, Wire.MAX_QUEUED_BYTES);
  }

  @Override
  public void onNext(FrameBatch answers) {
    for (Frame frame : answers.getFramesList()) {
      if (!wire.receives(peer, frame)) {
        continue;
      }
      if (frame.hasFailure()) {
        fail(frame.getCallId(), "failed: " + frame.getFailure(), true);
      } else {
        Call call = calls.remove(frame.getCallId());
        if (call != null) {
          call.answer().complete(frame);
        }
      }
    }
  }

  @Override
  public void onError(Throwable cause) {
    onCompleted();
  }

  @Override
  public void onCompleted() {
    if (failedAt == 0) {
      close();
    }
  }

  private FrameBatch batch(List<Frame> frames) {
    FrameBatch.Builder batch = FrameBatch.newBuilder().addAllFrames(frames);
    if (!used) {
      used = true;
      batch.setSender(self);
    }
    return batch.build();
  }

  private void fail(long id, String why, boolean maybeDelivered) {
    Call call = calls.remove(id);
    if (call != null) {
      call.answer()
          .completeExceptionally(new PeerException(peer.getName() + " " + why, maybeDelivered));
    }
  }
}
