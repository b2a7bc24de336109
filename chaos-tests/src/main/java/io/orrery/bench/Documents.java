package io.orrery.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Numbered documents of one size: an id, a partition key and ten fields, eight of random text and
 * two that queries select and group by. Each follows from the seed and its number, so an answer can
 * be checked without keeping what was written.
 */
record Documents(long seed, int bytes) {
  static final int MIN_BYTES = 160;
  static final int MAX_BYTES = 2 << 20;
  static final String KEY_PATH = "/pk";
  static final int GROUP_SIZE = 10;
  static final int BUCKETS = 100;

  private static final int FIELDS = 8;
  private static final int KEYS = 5000;
  private static final byte[] FIELD_START = ",\"f0\":\"".getBytes(US_ASCII);
  private static final int FIELD_DIGIT = 3;

  /** Turns eight random bytes into eight characters from '@' to 'O', or from '`' to 'o'. */
  private static final long LETTER_BITS = 0x2f2f2f2f2f2f2f2fL;

  private static final long LETTER_BASE = 0x4040404040404040L;

  static String id(long number) {
    return "d" + number;
  }

  static String key(long number) {
    return "k" + number % KEYS;
  }

  /** The number of the nth document after one that has the same partition key. */
  static long underSameKey(long number, int nth) {
    return number + (long) nth * KEYS;
  }

  /** The number in a document's id. */
  static long numberOf(byte[] json) {
    long number = 0;
    for (int at = "{\"id\":\"d".length(); json[at] != '"'; at++) {
      number = number * 10 + json[at] - '0';
    }
    return number;
  }

  byte[] json(long number) {
    ByteBuffer out = ByteBuffer.allocate(bytes);
    out.put(("{\"id\":\"" + id(number) + "\",\"pk\":\"" + key(number) + "\"").getBytes(US_ASCII));
    out.put((",\"f8\":" + number / GROUP_SIZE + ",\"f9\":" + number % BUCKETS).getBytes(US_ASCII));
    SplittableRandom random = new SplittableRandom(seed * 1_000_000_007L + number);
    for (int field = 0; field < FIELDS; field++) {
      int start = out.position();
      int closingQuote = start + (out.remaining() - 1) / (FIELDS - field) - 1;
      out.put(FIELD_START).put(start + FIELD_DIGIT, (byte) ('0' + field));
      while (closingQuote - out.position() >= Long.BYTES) {
        out.putLong((random.nextLong() & LETTER_BITS) | LETTER_BASE);
      }
      while (out.position() < closingQuote) {
        out.put((byte) random.nextInt('a', 'z'));
      }
      out.put((byte) '"');
    }
    return out.put((byte) '}').array();
  }

  /**
   * Whether {@code stored} is the document, byte for byte, up to any properties that were added.
   */
  boolean matches(long number, byte[] stored) {
    return stored.length >= bytes
        && Arrays.equals(json(number), 0, bytes - 1, stored, 0, bytes - 1);
  }
}
