package io.orrery.query.index;

import static com.google.common.base.Preconditions.checkState;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A value as an index holds it: bytes that sort as the values do, none a prefix of another. Strings
 * sort by UTF-16 code unit, as the SDKs merge them.
 */
public final class Term implements Comparable<Term> {
  /** In sort order. */
  public enum Type {
    UNDEFINED,
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    ARRAY,
    OBJECT;

    private static final Type[] ALL = values();

    @SuppressWarnings("EnumOrdinal")
    byte tag() {
      return (byte) (ordinal() + 1);
    }
  }

  /** A longer string is cut here, and ends in {@link #CUT} rather than {@link #WHOLE}. */
  static final int STRING_BYTES = 64;

  static final int MAX_BYTES = STRING_BYTES + 2;
  static final byte WHOLE = 0;
  static final byte CUT = 1;

  public static final Term UNDEFINED = new Term(Type.UNDEFINED.tag());
  public static final Term NULL = new Term(Type.NULL.tag());

  /** Every array has this term, and every object the next. */
  public static final Term ARRAY = new Term(Type.ARRAY.tag());

  public static final Term OBJECT = new Term(Type.OBJECT.tag());

  final byte[] bytes;

  Term(byte... bytes) {
    this.bytes = bytes;
  }

  public static Term of(boolean value) {
    return new Term(Type.BOOLEAN.tag(), (byte) (value ? 1 : 0));
  }

  public static Term of(double value) {
    return new Term(ByteBuffer.allocate(9).put(Type.NUMBER.tag()).putLong(sortable(value)).array());
  }

  public static Term of(String value) {
    ByteBuffer out = ByteBuffer.allocate(MAX_BYTES + 3).put(Type.STRING.tag());
    for (int i = 0; i < value.length() && out.position() <= 1 + STRING_BYTES; i++) {
      // UTF-8 for each code unit by itself, with the two lowest escaped to make room for the ends.
      char unit = value.charAt(i);
      if (unit <= CUT) {
        out.put(CUT).put((byte) (unit + 1));
      } else if (unit < 0x80) {
        out.put((byte) unit);
      } else if (unit < 0x800) {
        out.put((byte) (0xc0 | unit >> 6)).put((byte) (0x80 | (unit & 0x3f)));
      } else {
        out.put((byte) (0xe0 | unit >> 12)).put((byte) (0x80 | (unit >> 6 & 0x3f)));
        out.put((byte) (0x80 | (unit & 0x3f)));
      }
    }
    boolean cut = out.position() > 1 + STRING_BYTES;
    out.position(Math.min(out.position(), 1 + STRING_BYTES)).put(cut ? CUT : WHOLE);
    return new Term(Arrays.copyOf(out.array(), out.position()));
  }

  public Type type() {
    return Type.ALL[bytes[0] - 1];
  }

  /** Whether only one value has this term. Not so for long strings, arrays and objects. */
  public boolean exact() {
    return switch (type()) {
      case ARRAY, OBJECT -> false;
      case STRING -> bytes[bytes.length - 1] == WHOLE;
      default -> true;
    };
  }

  public boolean asBoolean() {
    return bytes[1] != 0;
  }

  public double asNumber() {
    long sortable = ByteBuffer.wrap(bytes).getLong(1);
    return Double.longBitsToDouble(sortable < 0 ? sortable ^ Long.MIN_VALUE : ~sortable);
  }

  public String asString() {
    checkState(exact(), "the string was cut");
    StringBuilder text = new StringBuilder();
    for (int at = 1; at < bytes.length - 1; ) {
      int unit = bytes[at++] & 0xff;
      if (unit == CUT) {
        unit = bytes[at++] - 1;
      } else if (unit >= 0xe0) {
        unit = (unit & 0xf) << 12 | (bytes[at] & 0x3f) << 6 | (bytes[at + 1] & 0x3f);
        at += 2;
      } else if (unit >= 0xc0) {
        unit = (unit & 0x1f) << 6 | (bytes[at++] & 0x3f);
      }
      text.append((char) unit);
    }
    return text.toString();
  }

  @Override
  public int compareTo(Term other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Term term && Arrays.equals(bytes, term.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return type() + ":" + HexFormat.of().formatHex(bytes, 1, bytes.length);
  }

  /** Adding zero makes the two zeros one. */
  static long sortable(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits < 0 ? ~bits : bits ^ Long.MIN_VALUE;
  }

  /** Reads the term that starts here in a key, where a descending one is inverted. */
  static Term read(byte[] key, int start, boolean inverted) {
    int mask = inverted ? -1 : 0;
    int length =
        switch (Type.ALL[(key[start] ^ mask) - 1]) {
          case BOOLEAN -> 2;
          case NUMBER -> 9;
          case STRING -> {
            int last = 1;
            while (last <= STRING_BYTES && (key[start + last] ^ mask) != WHOLE) {
              last++;
            }
            yield last + 1;
          }
          default -> 1;
        };
    byte[] bytes = Arrays.copyOfRange(key, start, start + length);
    return new Term(inverted ? invert(bytes) : bytes);
  }

  static byte[] invert(byte[] bytes) {
    byte[] inverted = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      inverted[i] = (byte) ~bytes[i];
    }
    return inverted;
  }
}
