package io.orrery.query.index;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The layout of an index. An entry is a head, which names a path or a composite index, then terms,
 * then an item's number; it has no value. Besides entries there are counts, and the directory,
 * which gives for each number the item's place and the paths that it defines.
 */
final class IndexKeys {
  static final byte COMPOSITE = 'c';
  static final byte COUNT = 'k';
  static final byte SHAPE = 's';
  static final byte TERM = 't';
  static final int HEAD_BYTES = 9;
  static final byte[] NO_VALUE = {};

  /** The directory's keys look like entries for undefined, so that a cursor can read it as such. */
  static final byte[] DIRECTORY = {'n'};

  private IndexKeys() {}

  static byte[] head(byte kind, long id) {
    return ByteBuffer.allocate(HEAD_BYTES).put(kind).putLong(id).array();
  }

  static byte[] entry(byte kind, long id, byte[] terms, int length, long number) {
    return ByteBuffer.allocate(HEAD_BYTES + length + Long.BYTES)
        .put(kind)
        .putLong(id)
        .put(terms, 0, length)
        .putLong(number)
        .array();
  }

  static long number(byte[] entry) {
    return ByteBuffer.wrap(entry).getLong(entry.length - Long.BYTES);
  }

  static byte[] withNumber(byte[] entry, long number) {
    return ByteBuffer.wrap(entry.clone()).putLong(entry.length - Long.BYTES, number).array();
  }

  static byte[] directory(long number) {
    return ByteBuffer.allocate(10).put(DIRECTORY).put(Term.UNDEFINED.bytes).putLong(number).array();
  }

  static byte[] listing(ByteString place, long[] paths) {
    ByteBuffer listing = ByteBuffer.allocate(Short.BYTES + place.size() + paths.length * 8);
    place.copyTo(listing.putShort((short) place.size()));
    for (long path : paths) {
      listing.putLong(path);
    }
    return listing.array();
  }

  static ByteString place(byte[] listing) {
    return UnsafeByteOperations.unsafeWrap(
        listing, Short.BYTES, ByteBuffer.wrap(listing).getShort());
  }

  static boolean defines(byte[] listing, long path) {
    ByteBuffer paths = ByteBuffer.wrap(listing);
    for (int at = Short.BYTES + paths.getShort(); at < listing.length; at += Long.BYTES) {
      if (paths.getLong(at) == path) {
        return true;
      }
    }
    return false;
  }

  /** How many items define a path. All of them define the root. */
  static long count(KeySpace index, long path) {
    byte[] count = index.get(head(COUNT, path));
    return count == null ? 0 : ByteBuffer.wrap(count).getLong();
  }

  static byte[] max(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, other) >= 0 ? one : other;
  }

  static byte[] min(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, other) <= 0 ? one : other;
  }
}
