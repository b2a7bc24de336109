package io.orrery.storage;

import java.util.ArrayList;
import java.util.List;
import org.rocksdb.CompactionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.LevelMetaData;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;

/**
 * Merges the change log's small files. They never overlap, so RocksDB only moves them, and a
 * replica under a light load would hold one open for every flush of the retention time.
 */
final class LogFiles {
  private static final long SMALL_BYTES = 8 << 20;
  private static final long MOST_MERGED_BYTES = 64 << 20;
  private static final int FEWEST_MERGED = 4;

  private LogFiles() {}

  /** Merges one run of them on each level. */
  static void mergeSmall(Rocks rocks) {
    rocks.use(
        db -> {
          for (LevelMetaData level : db.getColumnFamilyMetaData(rocks.changeLog).levels()) {
            List<String> run = level.level() == 0 ? List.of() : smallRun(level.files());
            if (run.size() >= FEWEST_MERGED) {
              merge(db, rocks, run, level.level());
            }
          }
          return db;
        });
  }

  private static List<String> smallRun(List<SstFileMetaData> files) {
    List<String> run = new ArrayList<>();
    long bytes = 0;
    for (SstFileMetaData file : files) {
      if (file.size() < SMALL_BYTES && !file.beingCompacted() && bytes < MOST_MERGED_BYTES) {
        run.add(file.fileName());
        bytes += file.size();
      } else if (run.size() >= FEWEST_MERGED) {
        break;
      } else {
        run.clear();
        bytes = 0;
      }
    }
    return run;
  }

  @SuppressWarnings("NullAway") // The last argument is optional.
  private static void merge(RocksDB db, Rocks rocks, List<String> files, int level)
      throws RocksDBException {
    try (CompactionOptions options =
        new CompactionOptions().setCompression(CompressionType.NO_COMPRESSION)) {
      db.compactFiles(options, rocks.changeLog, files, level, 0, null);

    } catch (RocksDBException e) {
      // Otherwise RocksDB has just moved one of them, or the disk is short. It can wait.
      if (Rocks.translate(e).kind() == StorageException.Kind.CORRUPT) {
        throw e;
      }
    }
  }
}
