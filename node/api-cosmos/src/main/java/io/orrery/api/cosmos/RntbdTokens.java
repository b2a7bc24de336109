package io.orrery.api.cosmos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.TooLongFrameException;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** RNTBD's headers. Each is a 16-bit id, a type and a value, all little-endian. */
record RntbdTokens(Map<Integer, byte[]> values) {
  /** In the order of their codes. */
  enum Type {
    BYTE(1, false),
    UNSIGNED_SHORT(2, false),
    UNSIGNED_INT(4, false),
    INT(4, false),
    UNSIGNED_LONG(8, false),
    LONG(8, false),
    GUID(16, false),
    SMALL_STRING(1, true),
    STRING(2, true),
    LARGE_STRING(4, true),
    SMALL_BYTES(1, true),
    BYTES(2, true),
    LARGE_BYTES(4, true),
    FLOAT(4, false),
    DOUBLE(8, false);

    private static final Type[] BY_CODE = values();

    /** The size of the value, or of the length that comes before it. */
    private final int width;

    private final boolean counted;

    Type(int width, boolean counted) {
      this.width = width;
      this.counted = counted;
    }

    /** Writes what comes before a value. */
    @SuppressWarnings("EnumOrdinal") // The order is the protocol's.
    ByteBuf begin(ByteBuf out, int id) {
      return out.writeShortLE(id).writeByte(ordinal());
    }

    void writeText(ByteBuf out, int id, String text) {
      byte[] bytes = text.getBytes(UTF_8);
      if (bytes.length >= 1L << (Byte.SIZE * width)) {
        throw OrreryException.badRequest(
            "The answer has a header of "
                + bytes.length
                + " bytes, which is too long for direct mode. Use gateway mode.");
      }
      begin(out, id);
      for (int i = 0; i < width; i++) {
        out.writeByte(bytes.length >> (Byte.SIZE * i));
      }
      out.writeBytes(bytes);
    }
  }

  private static final byte[] ABSENT = {};

  /** Reads to the end of the buffer. Tokens of unknown ids are kept, and never asked for. */
  static RntbdTokens read(ByteBuf in) {
    Map<Integer, byte[]> values = new HashMap<>(32);
    while (in.isReadable()) {
      if (values.size() == Limits.MAX_HEADERS) {
        throw new TooLongFrameException("A frame has over " + Limits.MAX_HEADERS + " tokens");
      }
      int id = (int) littleEndian(take(in, Short.BYTES));
      int code = Byte.toUnsignedInt(take(in, 1)[0]);
      if (code >= Type.BY_CODE.length) {
        throw new CorruptedFrameException("A token has the unknown type " + code);
      }
      Type type = Type.BY_CODE[code];
      byte[] first = take(in, type.width);
      values.put(id, type.counted ? take(in, littleEndian(first)) : first);
    }
    return new RntbdTokens(values);
  }

  Set<Integer> ids() {
    return values.keySet();
  }

  boolean has(int id) {
    return bytes(id).length > 0;
  }

  byte[] bytes(int id) {
    return values.getOrDefault(id, ABSENT);
  }

  /** Zero when absent. */
  int number(int id) {
    return (int) littleEndian(bytes(id));
  }

  String text(int id) {
    return new String(bytes(id), UTF_8);
  }

  /** One character for each byte, as Netty gives an HTTP header. */
  String header(int id) {
    return new String(bytes(id), ISO_8859_1);
  }

  private static byte[] take(ByteBuf in, long count) {
    if (count > in.readableBytes()) {
      throw new CorruptedFrameException("A token runs past the end of its frame");
    }
    byte[] bytes = new byte[(int) count];
    in.readBytes(bytes);
    return bytes;
  }

  private static long littleEndian(byte[] bytes) {
    long value = 0;
    for (int i = Math.min(bytes.length, Long.BYTES) - 1; i >= 0; i--) {
      value = (value << Byte.SIZE) | Byte.toUnsignedInt(bytes[i]);
    }
    return value;
  }
}
