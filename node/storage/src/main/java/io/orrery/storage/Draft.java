package io.orrery.storage;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** The records that one Raft entry has written so far, laid over the store. */
final class Draft implements AutoCloseable {
  final WriteBatch batch = new WriteBatch();

  private final Rocks rocks;

  /** Empty means deleted. */
  private final Map<ByteBuffer, Optional<byte[]>> written = new HashMap<>();

  private boolean emptied;

  Draft(Rocks rocks) {
    this.rocks = rocks;
  }

  boolean emptied() {
    return emptied;
  }

  Map<ByteBuffer, Optional<byte[]>> written() {
    return new HashMap<>(written);
  }

  <M> @Nullable M get(byte[] key, Parser<M> parser) {
    Optional<byte[]> value = written.get(ByteBuffer.wrap(key));
    if (value == null) {
      value =
          emptied && key[0] != Keys.OUTBOX[0]
              ? Optional.empty()
              : Optional.ofNullable(rocks.use(db -> db.get(key)));
    }
    return value.map(stored -> Rocks.parse(parser, stored)).orElse(null);
  }

  /** The record, or an empty one. */
  <M> M existing(byte[] key, Parser<M> parser) {
    M found = get(key, parser);
    return found != null ? found : Rocks.parse(parser, Keys.FIRST);
  }

  /** Deletes the record if there is no value. */
  void set(byte[] key, @Nullable MessageLite value) throws RocksDBException {
    if (value == null) {
      batch.delete(rocks.records, key);
      written.put(ByteBuffer.wrap(key), Optional.empty());
    } else {
      put(key, value.toByteArray());
    }
  }

  void put(byte[] key, byte[] value) throws RocksDBException {
    batch.put(rocks.records, key, value);
    written.put(ByteBuffer.wrap(key), Optional.of(value));
  }

  /** Deletes everything but the outbox. */
  void empty() throws RocksDBException {
    batch.deleteRange(rocks.records, Keys.FIRST, Keys.STATE);
    batch.deleteRange(rocks.records, Keys.SHADOWS, Keys.AFTER_SHADOWS);
    batch.deleteRange(rocks.changeLog, Keys.FIRST, Keys.AFTER_LOG);
    batch.deleteRange(rocks.index, Keys.FIRST, Keys.AFTER_INDEX);
    written.entrySet().removeIf(record -> record.getKey().get(0) != Keys.OUTBOX[0]);
    emptied = true;
  }

  @Override
  public void close() {
    batch.close();
  }
}
