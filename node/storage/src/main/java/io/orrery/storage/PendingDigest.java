package io.orrery.storage;

import com.google.common.hash.Hashing;
import io.orrery.proto.api.ReplicaDigest;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.rocksdb.Snapshot;

/**
 * A replica's items and conflicts at one LSN, pinned until their digest has been computed. The LSN
 * may lie inside a Raft entry, so the view is the store before that entry plus the entry's start.
 */
public final class PendingDigest implements AutoCloseable {
  private final long lsn;
  private final Rocks rocks;
  private final Snapshot snapshot;
  private final Map<ByteBuffer, Optional<byte[]>> overlay;
  private long high;
  private long low;
  private long items;

  PendingDigest(long lsn, Rocks rocks, Map<ByteBuffer, Optional<byte[]>> overlay) {
    this.lsn = lsn;
    this.rocks = rocks;
    this.snapshot = rocks.snapshot();
    this.overlay = overlay;
  }

  public long lsn() {
    return lsn;
  }

  /** Reads the whole replica, which also checks the checksum of every block. */
  public ReplicaDigest compute() {
    rocks.scan(
        rocks.records,
        snapshot,
        Keys.FIRST,
        Keys.AFTER_ITEMS,
        (key, value) -> {
          if (!overlay.containsKey(ByteBuffer.wrap(key))) {
            include(ByteBuffer.wrap(key), value);
          }
          return true;
        });
    overlay.forEach((key, value) -> value.ifPresent(bytes -> include(key, bytes)));
    return ReplicaDigest.newBuilder()
        .setDigest(HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low))
        .setItems(items)
        .build();
  }

  @Override
  public void close() {
    rocks.release(snapshot);
  }

  // A sum, so that the order does not matter.
  private void include(ByteBuffer key, byte[] value) {
    if (key.get(0) >= Keys.AFTER_ITEMS[0]) {
      return;
    }
    ByteBuffer hash =
        ByteBuffer.wrap(
            Hashing.murmur3_128()
                .newHasher()
                .putInt(key.remaining())
                .putBytes(key.duplicate())
                .putBytes(value)
                .hash()
                .asBytes());
    high += hash.getLong();
    low += hash.getLong();
    if (key.get(0) != Keys.CONFLICTS[0]) {
      items++;
    }
  }
}
