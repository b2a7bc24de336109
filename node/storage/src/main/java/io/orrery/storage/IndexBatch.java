package io.orrery.storage;

import com.google.protobuf.CodedOutputStream;
import io.orrery.query.index.IndexWriter.Change;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Adds index changes to a write batch by writing RocksDB's serialized form of it, which is also its
 * log format and so is stable. A call into RocksDB for each key would cost a third more.
 */
final class IndexBatch {
  private static final int COUNT_AT = 8;
  private static final byte FAMILY_DELETE = 4;
  private static final byte FAMILY_PUT = 5;

  private IndexBatch() {}

  static WriteBatch extend(WriteBatch batch, int family, List<Change> changes)
      throws RocksDBException {
    byte[] head = batch.data();
    int size = 0;
    for (Change change : changes) {
      size += 1 + CodedOutputStream.computeUInt32SizeNoTag(family);
      size += CodedOutputStream.computeByteArraySizeNoTag(change.key);
      size += change.value == null ? 0 : CodedOutputStream.computeByteArraySizeNoTag(change.value);
    }
    byte[] whole = Arrays.copyOf(head, head.length + size);
    ByteBuffer header = ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN);
    header.putInt(COUNT_AT, header.getInt(COUNT_AT) + changes.size());
    CodedOutputStream out = CodedOutputStream.newInstance(whole, head.length, size);
    try {
      for (Change change : changes) {
        out.write(change.value == null ? FAMILY_DELETE : FAMILY_PUT);
        out.writeUInt32NoTag(family);
        out.writeByteArrayNoTag(change.key);
        if (change.value != null) {
          out.writeByteArrayNoTag(change.value);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new WriteBatch(whole);
  }
}
