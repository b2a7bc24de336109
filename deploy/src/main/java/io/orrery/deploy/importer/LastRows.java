package io.orrery.deploy.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.orrery.model.Document;
import io.orrery.model.PartitionKeys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** The last row to have each id and key. It is kept on disk, so a file of any length fits. */
final class LastRows implements AutoCloseable {
  static {
    RocksDB.loadLibrary();
  }

  record Place(long number, long line) {}

  private final BloomFilter filter = new BloomFilter();
  private final Options options =
      new Options()
          .setCreateIfMissing(true)
          .setWriteBufferSize(16 << 20)
          .setAvoidFlushDuringShutdown(true)
          .setTableFormatConfig(
              new BlockBasedTableConfig()
                  .setFilterPolicy(filter)
                  .setCacheIndexAndFilterBlocks(true));
  private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
  private final RocksDB index;

  LastRows(Path folder) throws IOException {
    try {
      index = RocksDB.open(options, folder.toString());
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  @Nullable Place find(Document document) throws IOException {
    try {
      byte[] found = index.get(identity(document));
      if (found == null) {
        return null;
      }
      ByteBuffer place = ByteBuffer.wrap(found);
      return new Place(place.getLong(), place.getLong());
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  void put(Document document, Row row) throws IOException {
    byte[] place =
        ByteBuffer.allocate(2 * Long.BYTES).putLong(row.number()).putLong(row.line()).array();
    try {
      index.put(unlogged, identity(document), place);
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  @Override
  public void close() {
    index.close();
    unlogged.close();
    options.close();
    filter.close();
  }

  /** An id holds no slash, so two items never share this. */
  private static byte[] identity(Document document) {
    return (document.id() + '/' + PartitionKeys.toJson(document.key())).getBytes(UTF_8);
  }

  private static IOException failed(RocksDBException e) {
    return new IOException(
        "Cannot keep the file's ids in a temporary folder: " + e.getMessage(), e);
  }
}
