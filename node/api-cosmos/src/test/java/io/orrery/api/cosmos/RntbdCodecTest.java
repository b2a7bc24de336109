package io.orrery.api.cosmos;

import static io.orrery.api.cosmos.RntbdTokens.Type.BYTE;
import static io.orrery.api.cosmos.RntbdTokens.Type.BYTES;
import static io.orrery.api.cosmos.RntbdTokens.Type.STRING;
import static io.orrery.api.cosmos.RntbdTokens.Type.UNSIGNED_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RntbdCodecTest {
  private static final Response FINE = Response.newBuilder().setStatus(200).build();
  private static final String REFUSED = "refused";
  private static final String CLOSED = "closed";

  @Test
  void decodesTheSameHoweverTheBytesAreCut() {
    Random random = new Random(1);
    for (int n = 0; n < 200; n++) {
      assertThat(decode(conversation(), random))
          .isEqualTo(
              "PUT /dbs/a%20b/colls/%C3%A9/docs/1%2B1 if-match=tag {\"id\":\"1+1\"}"
                  + "GET /dbs/AAAAAQ%3D%3D/colls/AAAAAYAAAAI%3D/docs if-match=null ");
    }
  }

  @Test
  void damagedBytesAreDecodedRefusedOrEndTheConnection() {
    Random random = new Random(2);
    int closed = 0;
    int refused = 0;
    for (int n = 0; n < 5000; n++) {
      byte[] bytes = conversation();
      for (int damage = random.nextInt(3); damage >= 0; damage--) {
        bytes[random.nextInt(bytes.length)] =
            (byte) random.nextInt(random.nextBoolean() ? 16 : 256);
      }
      String outcome = decode(bytes, random);
      closed += outcome.endsWith(CLOSED) ? 1 : 0;
      refused += outcome.contains(REFUSED) ? 1 : 0;
    }
    assertThat(closed).isBetween(500, 4500);
    assertThat(refused).isGreaterThan(100);
  }

  @Test
  void aHeaderTooLongForATokenIsAnErrorAndNotCutShort() {
    FullHttpResponse answer = RestResponses.plain(FINE, ByteBufAllocator.DEFAULT);
    answer.headers().add(Headers.CONTINUATION, "x".repeat(1 << 16));
    RntbdFrame request = new RntbdFrame(3, 4, new UUID(0, 0), new RntbdTokens(Map.of()));

    assertThatThrownBy(() -> RntbdResponses.of(request, answer, ByteBufAllocator.DEFAULT))
        .isInstanceOf(OrreryException.class)
        .hasMessageContaining("too long for direct mode");
  }

  /** Any exception but the two that close a connection quietly fails the test. */
  private static String decode(byte[] bytes, Random random) {
    EmbeddedChannel channel = new EmbeddedChannel(new RntbdDecoder(() -> {}));
    String end = "";
    try {
      for (int at = 0; at < bytes.length; ) {
        int size = Math.min(1 + random.nextInt(60), bytes.length - at);
        channel.writeInbound(Unpooled.copiedBuffer(bytes, at, size));
        at += size;
      }
    } catch (CorruptedFrameException | TooLongFrameException e) {
      end = CLOSED;
    }
    StringBuilder seen = new StringBuilder();
    for (Object message; (message = channel.readInbound()) != null; ) {
      if (message instanceof HttpContent part) {
        seen.append(part.content().toString(UTF_8));
        part.release();
      } else if (message instanceof RntbdFrame frame && !frame.isGreeting()) {
        seen.append(describe(RntbdRequests.translate(frame)));
        RntbdResponses.of(frame, RestResponses.plain(FINE, channel.alloc()), channel.alloc())
            .release();
      }
    }
    channel.finishAndReleaseAll();
    return seen + end;
  }

  private static String describe(HttpRequest request) {
    return request.decoderResult().isFailure()
        ? REFUSED
        : "%s %s if-match=%s "
            .formatted(request.method(), request.uri(), request.headers().get("if-match"));
  }

  /** A greeting, a replace by name, and a feed by _rid. */
  private static byte[] conversation() {
    ByteBuf replace = head(3, 6);
    STRING.writeText(replace, 0x15, "a b");
    STRING.writeText(replace, 0x16, "é");
    STRING.writeText(replace, 0x17, "1+1");
    STRING.writeText(replace, 0x08, "tag");
    STRING.writeText(replace, 0x05, "0:1#5");
    STRING.writeText(replace, 0x13, "/ranges/0/primary/");
    BYTE.begin(replace, 0x10).writeByte(2);
    BYTE.begin(replace, RntbdFrame.PAYLOAD_PRESENT).writeByte(1);
    byte[] item = "{\"id\":\"1+1\"}".getBytes(UTF_8);
    sealed(replace).writeIntLE(item.length).writeBytes(item);
    ByteBuf feed = head(3, 4);
    BYTES.begin(feed, 0x00).writeShortLE(8).writeBytes(HexFormat.of().parseHex("0000000180000002"));
    return ByteBufUtil.getBytes(Unpooled.copiedBuffer(sealed(head(0, 0)), replace, sealed(feed)));
  }

  private static ByteBuf head(int resource, int operation) {
    ByteBuf head = Unpooled.buffer().writeIntLE(0).writeShortLE(resource).writeShortLE(operation);
    return UNSIGNED_INT.begin(head.writeZero(16), RntbdFrame.REQUEST_ID).writeIntLE(7);
  }

  private static ByteBuf sealed(ByteBuf head) {
    return head.setIntLE(0, head.writerIndex());
  }
}
