package io.orrery.storage;

import com.google.common.hash.Hashing;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.query.index.IndexWriter.Change;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Snapshot;

/**
 * A replica's items, conflicts and index at one LSN, pinned until their digest has been computed.
 * The LSN may lie inside a Raft entry, so the view is the store before that entry plus the entry's
 * start.
 */
public final class PendingDigest implements AutoCloseable {
  private final long lsn;
  private final Rocks rocks;
  private final Snapshot snapshot;
  private final Map<ByteBuffer, Optional<byte[]>> overlay;
  private final Map<ByteBuffer, Optional<byte[]>> indexOverlay = new HashMap<>();
  private long high;
  private long low;
  private long items;

  PendingDigest(
      long lsn, Rocks rocks, Map<ByteBuffer, Optional<byte[]>> overlay, List<Change> indexChanges) {
    this.lsn = lsn;
    this.rocks = rocks;
    this.snapshot = rocks.snapshot();
    this.overlay = overlay;
    indexChanges.forEach(
        change -> indexOverlay.put(ByteBuffer.wrap(change.key), Optional.ofNullable(change.value)));
  }

  public long lsn() {
    return lsn;
  }

  /** Reads the whole replica, which also checks the checksum of every block. */
  public ReplicaDigest compute() {
    visit(rocks.records, Keys.AFTER_ITEMS, overlay, this::includeRecord);
    visit(rocks.index, Keys.AFTER_INDEX, indexOverlay, this::include);
    return ReplicaDigest.newBuilder()
        .setDigest(HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low))
        .setItems(items)
        .build();
  }

  @Override
  public void close() {
    rocks.release(snapshot);
  }

  private void visit(
      ColumnFamilyHandle family,
      byte[] end,
      Map<ByteBuffer, Optional<byte[]>> changed,
      BiConsumer<ByteBuffer, byte[]> visitor) {
    rocks.scan(
        family,
        snapshot,
        Keys.FIRST,
        end,
        (key, value) -> {
          if (!changed.containsKey(ByteBuffer.wrap(key))) {
            visitor.accept(ByteBuffer.wrap(key), value);
          }
          return true;
        });
    changed.forEach((key, value) -> value.ifPresent(bytes -> visitor.accept(key, bytes)));
  }

  private void includeRecord(ByteBuffer key, byte[] value) {
    if (key.get(0) < Keys.AFTER_ITEMS[0]) {
      include(key, value);
      items += key.get(0) == Keys.ITEMS[0] ? 1 : 0;
    }
  }

  // A sum, so that the order does not matter.
  private void include(ByteBuffer key, byte[] value) {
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
  }
}
