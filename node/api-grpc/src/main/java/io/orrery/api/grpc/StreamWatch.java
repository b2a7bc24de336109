package io.orrery.api.grpc;

import io.grpc.Context;
import io.grpc.ServerStreamTracer;
import java.util.function.LongConsumer;

/** Tells of a message's bytes as they arrive, which gRPC otherwise gathers unseen. */
final class StreamWatch extends ServerStreamTracer {
  static final Context.Key<StreamWatch> CURRENT = Context.key("stream watch");

  private LongConsumer listener = bytes -> {};

  /** The listener is called on the event loop. */
  void onBytes(LongConsumer told) {
    listener = told;
  }

  @Override
  public Context filterContext(Context context) {
    return context.withValue(CURRENT, this);
  }

  @Override
  public void inboundWireSize(long bytes) {
    listener.accept(bytes);
  }
}
