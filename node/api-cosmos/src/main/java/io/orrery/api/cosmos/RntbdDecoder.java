package io.orrery.api.cosmos;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;
import java.util.UUID;

/**
 * Cuts a connection's bytes into a greeting and then requests. A request is an {@link RntbdFrame}
 * followed by the parts of its body, as in HTTP, so a body that will be refused is never held.
 */
final class RntbdDecoder extends ByteToMessageDecoder {
  /** Room for the longest continuation beside the other tokens. */
  static final int MAX_HEAD_BYTES = 128 << 10;

  /** Up to here a body that is too large gets a 413, which spares the connection's other calls. */
  static final int MAX_PAYLOAD_BYTES = 16 << 20;

  private enum Expected {
    GREETING,
    HEAD,
    PAYLOAD_LENGTH,
    PAYLOAD,
    NOTHING
  }

  private final Runnable onLargeHead;
  private Expected expected = Expected.GREETING;
  private int payloadLeft;

  RntbdDecoder(Runnable onLargeHead) {
    this.onLargeHead = onLargeHead;
  }

  /** Whether a request has begun to arrive, and not ended. */
  boolean isMidRequest() {
    return expected != Expected.HEAD || actualReadableBytes() > 0;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    try {
      switch (expected) {
        case GREETING, HEAD -> decodeHead(in, out);
        case PAYLOAD_LENGTH -> decodePayloadLength(in, out);
        case PAYLOAD -> decodePayload(in, out);
        case NOTHING -> in.skipBytes(in.readableBytes());
      }
    } catch (DecoderException e) {
      expected = Expected.NOTHING;
      throw e;
    }
  }

  private void decodeHead(ByteBuf in, List<Object> out) {
    if (in.readableBytes() < Integer.BYTES) {
      return;
    }
    int length = atMost(MAX_HEAD_BYTES, in.getUnsignedIntLE(in.readerIndex()));
    require(length >= RntbdFrame.FIXED_BYTES, "A frame is shorter than its fixed part");
    if (length > BoundedRequestDecoder.USUAL_HEAD_BYTES) {
      onLargeHead.run();
    }
    if (in.readableBytes() < length) {
      return;
    }
    ByteBuf head = in.readSlice(length).skipBytes(Integer.BYTES);
    RntbdFrame frame =
        new RntbdFrame(
            head.readUnsignedShortLE(),
            head.readUnsignedShortLE(),
            new UUID(head.readLong(), head.readLong()),
            RntbdTokens.read(head));
    require(
        frame.isGreeting() == (expected == Expected.GREETING),
        "A connection has one greeting, which comes first");
    require(
        frame.isGreeting() || frame.tokens().has(RntbdFrame.REQUEST_ID),
        "A request has no id to be answered under");
    out.add(frame);
    expected = frame.hasPayload() ? Expected.PAYLOAD_LENGTH : Expected.HEAD;
    if (!frame.isGreeting() && !frame.hasPayload()) {
      out.add(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  private void decodePayloadLength(ByteBuf in, List<Object> out) {
    if (in.readableBytes() >= Integer.BYTES) {
      payloadLeft = atMost(MAX_PAYLOAD_BYTES, in.readUnsignedIntLE());
      decodePayload(in, out);
    }
  }

  private void decodePayload(ByteBuf in, List<Object> out) {
    ByteBuf part = in.readRetainedSlice(Math.min(payloadLeft, in.readableBytes()));
    payloadLeft -= part.readableBytes();
    expected = payloadLeft == 0 ? Expected.HEAD : Expected.PAYLOAD;
    out.add(payloadLeft == 0 ? new DefaultLastHttpContent(part) : new DefaultHttpContent(part));
  }

  private static int atMost(int limit, long length) {
    if (length > limit) {
      throw new TooLongFrameException(length + " bytes are over the limit of " + limit);
    }
    return (int) length;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new CorruptedFrameException(otherwise);
    }
  }
}
