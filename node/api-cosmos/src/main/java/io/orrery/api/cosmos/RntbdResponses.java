package io.orrery.api.cosmos;

import static io.orrery.api.cosmos.RntbdTokens.Type.BYTE;
import static io.orrery.api.cosmos.RntbdTokens.Type.DOUBLE;
import static io.orrery.api.cosmos.RntbdTokens.Type.LONG;
import static io.orrery.api.cosmos.RntbdTokens.Type.SMALL_STRING;
import static io.orrery.api.cosmos.RntbdTokens.Type.STRING;
import static io.orrery.api.cosmos.RntbdTokens.Type.UNSIGNED_INT;
import static java.util.Map.entry;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.orrery.model.Limits;
import io.orrery.model.PercentEncoding;
import io.orrery.proto.SessionToken;
import io.orrery.proto.api.Response;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Spells a REST answer as an RNTBD frame, and adds what an SDK's quorum logic looks for.
 *
 * <p>The engine keeps each level's promise before it answers. So the SDK is shown a replica set
 * whose quorum is one, with no other region to wait for, and an LSN that is committed everywhere
 * that the level needs. It then takes the first answer, and has no cause to send a barrier.
 */
final class RntbdResponses {
  private static final int PAYLOAD_PRESENT = 0x00;
  private static final int SUB_STATUS = 0x1C;
  private static final int WRITE_QUORUM = 0x1E;
  private static final int REPLICA_SET_SIZE = 0x1F;
  private static final int RANGE_ID = 0x21;
  private static final int OTHER_REGIONS = 0x30;
  private static final int REQUEST_ID = 0x35;
  private static final int SESSION_TOKEN = 0x3E;

  /** The LSN, acknowledged by a quorum, and committed globally; and the first two again, local. */
  private static final List<Integer> LSNS = List.of(0x13, 0x1A, 0x29, 0x3A, 0x3B);

  private static final Map<AsciiString, BiConsumer<ByteBuf, String>> TOKENS =
      Map.ofEntries(
          entry(Headers.CONTINUATION, text(0x03)),
          entry(HttpHeaderNames.ETAG, text(0x04)),
          entry(Headers.RETRY_AFTER, number(0x0C)),
          entry(Headers.ITEM_COUNT, number(0x14)),
          entry(
              Headers.REQUEST_CHARGE,
              (out, value) -> DOUBLE.begin(out, 0x15).writeDoubleLE(Double.parseDouble(value))),
          entry(
              Headers.OWNER_PATH,
              (out, value) -> STRING.writeText(out, 0x17, PercentEncoding.decode(value))),
          entry(Headers.OWNER_RID, text(0x18)),
          // SDKs drop tokens that they do not know, so this borrows x-ms-database-account-id.
          entry(Headers.REGION, text(0x19)),
          entry(Headers.SCRIPT_LOG, text(0x25)),
          entry(Headers.QUERY_METRICS, text(0x28)),
          entry(Headers.INDEX_METRICS, text(0x44)),
          entry(Headers.QUERY_EXECUTION, text(0x45)));

  private RntbdResponses() {}

  static ByteBuf greeting(RntbdFrame request, ByteBufAllocator allocator) {
    ByteBuf out = begin(allocator.ioBuffer(), 200, request);
    UNSIGNED_INT.begin(out, 0x00).writeIntLE(1); // The protocol's version
    SMALL_STRING.writeText(out, 0x02, "Orrery");
    SMALL_STRING.writeText(out, 0x03, "1"); // The server's version
    int idleSeconds = (int) Limits.IDLE_CONNECTION.toSeconds();
    UNSIGNED_INT.begin(out, 0x04).writeIntLE(idleSeconds);
    UNSIGNED_INT.begin(out, 0x05).writeIntLE(idleSeconds); // The same before a first request
    return out.setIntLE(0, out.writerIndex());
  }

  /** Replaces the statuses that mean something else to an SDK in direct mode. */
  static Response adapt(Response response) {
    if (response.getStatus() == 400 && response.getSubStatus() == 1024) {
      return response.toBuilder().setStatus(410).setSubStatus(1000).build();
    }
    return response;
  }

  /** Releases the answer. Throws a 400 if one of its headers does not fit in a token. */
  static ByteBuf of(RntbdFrame request, FullHttpResponse answer, ByteBufAllocator allocator) {
    ByteBuf body = answer.content();
    ByteBuf out = allocator.ioBuffer(body.readableBytes() + 512);
    try {
      HttpHeaders headers = answer.headers();
      begin(out, answer.status().code(), request);
      BYTE.begin(out, PAYLOAD_PRESENT).writeBoolean(body.isReadable());
      UNSIGNED_INT
          .begin(out, REQUEST_ID)
          .writeIntLE(request.tokens().number(RntbdFrame.REQUEST_ID));
      if (answer.status().code() >= 400) {
        UNSIGNED_INT.begin(out, SUB_STATUS).writeIntLE(headers.getInt(Headers.SUB_STATUS, 0));
      }
      for (Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence();
          all.hasNext(); ) {
        Map.Entry<CharSequence, CharSequence> header = all.next();
        BiConsumer<ByteBuf, String> token = TOKENS.get(AsciiString.of(header.getKey()));
        if (token != null) {
          token.accept(out, header.getValue().toString());
        }
      }
      addPosition(out, request, headers);
      out.setIntLE(0, out.writerIndex());
      if (body.isReadable()) {
        out.writeIntLE(body.readableBytes()).writeBytes(body);
      }
      return out.retain();
    } finally {
      out.release();
      answer.release();
    }
  }

  /**
   * An SDK discards an answer, even an error, that has no LSN above zero or is behind its session.
   * So one that no replica served, such as a 429, carries the request's own session token back.
   */
  private static void addPosition(ByteBuf out, RntbdFrame request, HttpHeaders headers) {
    String served = headers.get(Headers.SESSION_TOKEN);
    List<SessionToken> tokens =
        wellFormed(served == null ? request.tokens().text(RntbdRequests.SESSION_TOKEN) : served);
    long lsn = 1;
    if (tokens.isEmpty()) {
      STRING.writeText(out, RANGE_ID, Addresses.rangeOf(request.tokens()));
    } else {
      SessionToken token = tokens.get(0);
      STRING.writeText(out, RANGE_ID, token.rangeId());
      STRING.writeText(
          out, SESSION_TOKEN, token.toString().substring(token.rangeId().length() + 1));
      lsn = Math.max(lsn, token.lsn());
    }
    for (int id : LSNS) {
      LONG.begin(out, id).writeLongLE(lsn);
    }
    UNSIGNED_INT.begin(out, REPLICA_SET_SIZE).writeIntLE(Addresses.QUORUM);
    UNSIGNED_INT.begin(out, WRITE_QUORUM).writeIntLE(Addresses.QUORUM);
    UNSIGNED_INT.begin(out, OTHER_REGIONS).writeIntLE(0);
  }

  private static List<SessionToken> wellFormed(String header) {
    try {
      return SessionToken.parseAll(header);
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }

  /** The length is filled in once the tokens are written. */
  private static ByteBuf begin(ByteBuf out, int status, RntbdFrame request) {
    return out.writeIntLE(0)
        .writeIntLE(status)
        .writeLong(request.activity().getMostSignificantBits())
        .writeLong(request.activity().getLeastSignificantBits());
  }

  private static BiConsumer<ByteBuf, String> text(int id) {
    return (out, value) -> STRING.writeText(out, id, value);
  }

  private static BiConsumer<ByteBuf, String> number(int id) {
    return (out, value) -> UNSIGNED_INT.begin(out, id).writeIntLE(Integer.parseInt(value));
  }
}
