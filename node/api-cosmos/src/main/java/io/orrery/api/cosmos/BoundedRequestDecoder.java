package io.orrery.api.cosmos;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.orrery.model.Admission;
import io.orrery.model.Limits;
import java.util.List;

/** Decodes HTTP within the limits on a request's head, and knows how long one has been arriving. */
final class BoundedRequestDecoder extends HttpRequestDecoder {
  static final int USUAL_HEAD_BYTES = 8 << 10;

  private final Admission.Seat seat;
  private boolean arriving;
  private boolean inHead;
  private long startedAt;
  private int headBytes;
  private int headers;

  BoundedRequestDecoder(Admission.Seat seat) {
    super(
        new HttpDecoderConfig()
            .setMaxInitialLineLength(CosmosApi.MAX_REQUEST_LINE_BYTES)
            .setMaxHeaderSize(CosmosApi.MAX_HEADER_BYTES)
            .setMaxChunkSize(Integer.MAX_VALUE));
    this.seat = seat;
  }

  /** Zero between requests. */
  long arrivingNanos() {
    return arriving ? System.nanoTime() - startedAt : 0;
  }

  /** For while it is the server that is not reading. */
  void excuseDelay() {
    startedAt = System.nanoTime();
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws Exception {
    if (!arriving) {
      arriving = true;
      inHead = true;
      headBytes = 0;
      headers = 0;
      startedAt = System.nanoTime();
    }
    int start = in.readerIndex();
    super.decode(context, in, out);
    if (inHead) {
      inHead = out.isEmpty();
      headBytes += in.readerIndex() - start;
      if (headBytes + (inHead ? in.readableBytes() : 0) > USUAL_HEAD_BYTES) {
        seat.markHeavy();
      }
    }
    arriving = out.isEmpty() || !(out.get(out.size() - 1) instanceof LastHttpContent);
  }

  /** A header of four bytes takes a hundred once it is parsed. */
  @Override
  protected AsciiString splitHeaderName(byte[] line, int start, int length) {
    if (++headers > Limits.MAX_HEADERS) {
      throw new TooLongHttpHeaderException();
    }
    return super.splitHeaderName(line, start, length);
  }
}
