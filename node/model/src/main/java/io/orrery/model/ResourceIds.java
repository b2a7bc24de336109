package io.orrery.model;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Base64;

/**
 * The _rid of each resource: its parent's bytes and then its own number, in Base64 with '-' for
 * '/'. SDKs take a rid apart to tell what kind of resource it names.
 */
public final class ResourceIds {
  static final int ITEM = 0;
  static final int CONFLICT = 4;
  static final int RANGE = 5;
  static final int FUNCTION = 6;
  static final int TRIGGER = 7;
  static final int PROCEDURE = 8;

  private static final int DATABASE_BYTES = 4;
  private static final int CONTAINER_BYTES = 8;
  private static final int CHILD_BYTES = 16;
  private static final int CONTAINER_BIT = Integer.MIN_VALUE;
  private static final int CHILD_NUMBER_BITS = 60;

  private ResourceIds() {}

  public static String database(int number) {
    return text(ByteBuffer.allocate(DATABASE_BYTES).putInt(number));
  }

  public static String container(int database, int container) {
    return text(containerBytes(CONTAINER_BYTES, database, container));
  }

  static String user(int database, int user) {
    return text(ByteBuffer.allocate(CONTAINER_BYTES).putInt(database).putInt(user));
  }

  static String permission(int database, int user, long permission) {
    return text(ByteBuffer.allocate(CHILD_BYTES).putInt(database).putInt(user).putLong(permission));
  }

  /** An offer has the low three bytes of its database's or container's number. */
  static String offer(int owner) {
    return text(ByteBuffer.allocate(3).put((byte) (owner >> 16)).putShort((short) owner));
  }

  /** Takes a rid as direct mode carries it. */
  public static String fromBytes(byte[] rid) {
    return text(ByteBuffer.wrap(rid));
  }

  /** Tells whether the path segment after "dbs" is a rid rather than a name. */
  public static boolean isDatabase(String segment) {
    return segment.length() == 8 && segment.endsWith("==") && bytes(segment).length > 0;
  }

  /** Takes the rid of a database, or of anything in one. */
  public static int databaseNumber(String rid) {
    return decode(rid, DATABASE_BYTES, "a database").getInt(0);
  }

  /** Takes the rid of a container, or of anything in one. */
  public static int containerNumber(String rid) {
    int number = decode(rid, CONTAINER_BYTES, "a container").getInt(DATABASE_BYTES);
    if ((number & CONTAINER_BIT) == 0) {
      throw malformed(rid, "a container");
    }
    return number & ~CONTAINER_BIT;
  }

  public static long itemNumber(String rid) {
    long number = Long.reverseBytes(decode(rid, CHILD_BYTES, "an item").getLong(CONTAINER_BYTES));
    if (number == 0 || number >>> CHILD_NUMBER_BITS != ITEM) {
      throw malformed(rid, "an item");
    }
    return number;
  }

  /** The rid of something in a container. Only the low 60 bits of its number are used. */
  static String child(int database, int container, int kind, long number) {
    return new String(childAscii(database, container, kind, number), US_ASCII);
  }

  static byte[] childAscii(int database, int container, int kind, long number) {
    long tagged = ((long) kind << CHILD_NUMBER_BITS) | (number & ((1L << CHILD_NUMBER_BITS) - 1));
    return ascii(
        containerBytes(CHILD_BYTES, database, container).putLong(Long.reverseBytes(tagged)));
  }

  /** The _self of a container, which begins that of everything in it. */
  public static String containerLink(int database, int container) {
    return "dbs/" + database(database) + "/colls/" + container(database, container) + "/";
  }

  private static ByteBuffer containerBytes(int capacity, int database, int container) {
    return ByteBuffer.allocate(capacity).putInt(database).putInt(container | CONTAINER_BIT);
  }

  private static String text(ByteBuffer rid) {
    return new String(ascii(rid), US_ASCII);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each buffer is made here, and is full.
  private static byte[] ascii(ByteBuffer rid) {
    byte[] ascii = Base64.getEncoder().encode(rid.array());
    for (int i = 0; i < ascii.length; i++) {
      if (ascii[i] == '/') {
        ascii[i] = '-';
      }
    }
    return ascii;
  }

  private static ByteBuffer decode(String rid, int leastBytes, String kind) {
    byte[] bytes = bytes(rid);
    int length = bytes.length;
    if (length < leastBytes
        || (length != DATABASE_BYTES && length != CONTAINER_BYTES && length != CHILD_BYTES)) {
      throw malformed(rid, kind);
    }
    return ByteBuffer.wrap(bytes);
  }

  /** Empty when the text is not Base64. */
  private static byte[] bytes(String rid) {
    try {
      return Base64.getDecoder().decode(rid.replace('-', '/'));
    } catch (IllegalArgumentException e) {
      return new byte[0];
    }
  }

  private static OrreryException malformed(String rid, String kind) {
    return OrreryException.badRequest("'" + rid + "' is not the _rid of " + kind + ".");
  }
}
