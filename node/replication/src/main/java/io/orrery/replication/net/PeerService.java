package io.orrery.replication.net;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.EventExecutor;
import io.orrery.proto.BatchingStream;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.FrameBatch;
import io.orrery.proto.peer.PeerGrpc;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Takes the streams that other nodes open, and answers each call on the stream it came by. */
final class PeerService extends PeerGrpc.PeerImplBase {
  private final PeerNetwork.Handler dispatcher;
  private final Consumer<NodeInfo> onMet;
  private final Wire wire;
  private final EventLoopGroup loops;
  private final Map<String, Integer> openStreams = new ConcurrentHashMap<>();

  PeerService(
      PeerNetwork.Handler dispatcher, Consumer<NodeInfo> onMet, Wire wire, EventLoopGroup loops) {
    this.dispatcher = dispatcher;
    this.onMet = onMet;
    this.wire = wire;
    this.loops = loops;
  }

  /** Whether the node had a stream to this one and now has none. */
  boolean hungUp(String node) {
    return openStreams.getOrDefault(node, 1) == 0;
  }

  @Override
  public StreamObserver<FrameBatch> link(StreamObserver<FrameBatch> responses) {
    return new Inbound((ServerCallStreamObserver<FrameBatch>) responses);
  }

  private Executor currentLoop() {
    for (EventExecutor loop : loops) {
      if (loop.inEventLoop()) {
        return loop;
      }
    }
    return loops;
  }

  private final class Inbound implements StreamObserver<FrameBatch> {
    private final BatchingStream<Frame, FrameBatch> answers;
    private NodeInfo sender = NodeInfo.getDefaultInstance();

    Inbound(ServerCallStreamObserver<FrameBatch> responses) {
      responses.setOnCancelHandler(() -> {});
      answers =
          new BatchingStream<>(
              responses,
              frames -> FrameBatch.newBuilder().addAllFrames(frames).build(),
              currentLoop(),
              Wire.MAX_QUEUED_BYTES);
    }

    @Override
    public void onNext(FrameBatch batch) {
      if (batch.hasSender()) {
        sender = batch.getSender();
        openStreams.merge(sender.getName(), 1, Integer::sum);
        onMet.accept(sender);
      }
      for (Frame frame : batch.getFramesList()) {
        if (wire.receives(sender, frame)) {
          handle(sender, frame);
        }
      }
    }

    @Override
    public void onError(Throwable cause) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      answers.close();
      openStreams.computeIfPresent(sender.getName(), (node, open) -> open - 1);
    }

    private void handle(NodeInfo from, Frame frame) {
      CompletableFuture<Frame.Builder> handled = dispatcher.handle(from, frame);
      long callId = frame.getCallId();
      if (callId != 0) {
        handled.whenComplete(
            (answer, failure) -> {
              Frame.Builder reply =
                  failure == null ? answer : Frame.newBuilder().setFailure(failure.toString());
              wire.transmit(from, reply.setCallId(callId).build(), answers::offer);
            });
      }
    }
  }
}
