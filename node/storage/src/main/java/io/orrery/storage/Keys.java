package io.orrery.storage;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Mutation;
import java.nio.ByteBuffer;

/** The key of each kind of record. All but the change log and the index share one column family. */
final class Keys {
  private static final byte CONFLICT = 'c';
  private static final byte ITEM = 'i';
  private static final byte OUTCOME = 'o';
  private static final byte TENTATIVE = 't';
  private static final byte SHADOW = 'u';

  /** A copy or a digest stops short of it, and of the region's own records that follow. */
  static final byte[] STATE = {'s'};

  /** Sorts before the items, so that a copy knows the policy when they arrive. */
  static final byte[] INDEX_STATE = {'d'};

  static final byte[] ITEMS = {ITEM};
  static final byte[] AFTER_INDEX = {-1};
  static final byte[] FIRST = {};
  static final byte[] CONFLICTS = {CONFLICT};
  static final byte[] OUTBOX = {TENTATIVE};
  static final byte[] SHADOWS = {SHADOW};
  static final byte[] AFTER_SHADOWS = {SHADOW + 1};
  static final byte[] AFTER_ITEMS = {ITEM + 1};
  static final byte[] AFTER_LOG = log(Long.MAX_VALUE);

  private Keys() {}

  /**
   * No effective partition key of a container is a prefix of another, so no separator is needed.
   */
  static byte[] item(ByteString epk, ByteString id) {
    byte[] key = new byte[1 + epk.size() + id.size()];
    key[0] = ITEM;
    epk.copyTo(key, 1);
    id.copyTo(key, 1 + epk.size());
    return key;
  }

  static byte[] item(Mutation mutation) {
    return item(mutation.getEpk(), mutation.getIdBytes());
  }

  /** The place of an effective partition key, optionally followed by an id. */
  static byte[] itemBound(ByteString place) {
    return item(place, ByteString.EMPTY);
  }

  /** A key without the byte that tells its kind. */
  static ByteString place(byte[] key) {
    return ByteString.copyFrom(key, 1, key.length - 1);
  }

  static byte[] conflict(Conflict position) {
    return ByteBuffer.allocate(13)
        .put(CONFLICT)
        .putLong(((long) position.getStateValue() << 60) | position.getLsn())
        .putInt(position.getIndex())
        .array();
  }

  /** Conflicts sort by state, since LSNs leave the highest bits free. */
  static byte[] firstConflict(int state) {
    return new byte[] {CONFLICT, (byte) (state << 4)};
  }

  static byte[] tentative(long sequence) {
    return ByteBuffer.allocate(9).put(TENTATIVE).putLong(sequence).array();
  }

  static byte[] shadow(byte[] itemKey) {
    byte[] key = itemKey.clone();
    key[0] = SHADOW;
    return key;
  }

  static byte[] conflictBound(ByteString place) {
    return ByteString.copyFrom(CONFLICTS).concat(place).toByteArray();
  }

  static byte[] outcome(int generation, RequestId request) {
    return ByteBuffer.allocate(21)
        .put(OUTCOME)
        .putInt(generation)
        .putLong(request.getHigh())
        .putLong(request.getLow())
        .array();
  }

  static byte[] outcomes(int generation) {
    return ByteBuffer.allocate(5).put(OUTCOME).putInt(generation).array();
  }

  static byte[] log(long lsn) {
    return Longs.toByteArray(lsn);
  }
}
