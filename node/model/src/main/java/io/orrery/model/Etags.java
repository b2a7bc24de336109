package io.orrery.model;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;

/** ETags look like Azure's quoted GUIDs, and hold a resource's number and a version. */
final class Etags {
  /** Where the 16 digits of the version start. A dash follows the fourth. */
  private static final int VERSION_AT = 19;

  private static final HexFormat HEX = HexFormat.of();

  private final byte[] guid;

  /** {@code kind} keeps the ETags of a resource apart from those of its contents. */
  Etags(int owner, int kind) {
    String head = HEX.toHexDigits(owner) + "-0000-" + HEX.toHexDigits((short) kind);
    guid = (head + "-0000-000000000000").getBytes(US_ASCII);
  }

  /** For a database or container. */
  static String ofResource(int number, long version) {
    return new Etags(number, 1).of(version);
  }

  String of(long version) {
    byte[] quoted = new byte[guid.length + 2];
    quoted[0] = '"';
    System.arraycopy(guid, 0, quoted, 1, guid.length);
    quoted[quoted.length - 1] = '"';
    setVersion(quoted, 1, version);
    return new String(quoted, US_ASCII);
  }

  /** Returns -1 for an ETag that {@link #of} cannot have made. */
  long versionOf(String etag) {
    if (etag.length() != guid.length + 2) {
      return -1;
    }
    try {
      int at = 1 + VERSION_AT;
      long version =
          (HexFormat.fromHexDigitsToLong(etag, at, at + 4) << 48)
              | HexFormat.fromHexDigitsToLong(etag, at + 5, at + 17);
      return version >= 0 && of(version).equals(etag) ? version : -1;
    } catch (IllegalArgumentException notHexadecimal) {
      return -1;
    }
  }

  /** Overwrites the version in the ETag whose first digit is at {@code start}. */
  static void setVersion(byte[] text, int start, long version) {
    for (int digit = 0; digit < 16; digit++) {
      int at = start + VERSION_AT + digit + (digit < 4 ? 0 : 1);
      text[at] = (byte) HEX.toLowHexDigit((int) (version >>> (60 - 4 * digit)));
    }
  }
}
