package io.orrery.api.cosmos;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslHandler;
import io.orrery.model.Admission;
import java.util.List;

/**
 * Stands before the HTTP handlers of a TLS connection, and swaps them for RNTBD's if the client
 * speaks that. SDKs do not say so in the handshake, but they begin with a small little-endian
 * length, whose last byte is zero, where HTTP has text.
 */
final class RntbdSwitch extends ByteToMessageDecoder {
  private static final int MAX_ANSWERS_PER_FLUSH = 64;

  private final CosmosApi api;
  private final Admission.Seat seat;

  RntbdSwitch(CosmosApi api, Admission.Seat seat) {
    this.seat = seat;
    this.api = api;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() < Integer.BYTES) {
      return;
    }
    ChannelPipeline pipeline = context.pipeline();
    if (in.getByte(in.readerIndex() + Integer.BYTES - 1) == 0) {
      // The Java SDK overwrites an answer with any that follows it in the same TLS record.
      pipeline.get(SslHandler.class).setWrapDataSize(0);
      pipeline.remove(HttpConnection.class);
      pipeline.remove(HttpResponseEncoder.class);
      pipeline.remove(HttpRequestDecoder.class);
      RntbdDecoder decoder = new RntbdDecoder(seat::markHeavy);
      pipeline.addLast(
          new FlushConsolidationHandler(MAX_ANSWERS_PER_FLUSH, true),
          decoder,
          new FlowControlHandler(),
          new RntbdConnection(api, seat, decoder));
    }
    pipeline.remove(this);
  }
}
