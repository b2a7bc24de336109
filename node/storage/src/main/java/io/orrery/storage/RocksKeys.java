package io.orrery.storage;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Bytes;
import io.orrery.query.index.KeySpace;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/** The keys of a column family that start with a prefix. Only for use inside {@link Rocks#use}. */
final class RocksKeys implements KeySpace, AutoCloseable {
  private final RocksDB db;
  private final ColumnFamilyHandle family;
  private final byte[] prefix;
  private final ReadOptions options;
  private final Set<Cursor> open = new HashSet<>();

  RocksKeys(RocksDB db, ColumnFamilyHandle family, byte[] prefix, ReadOptions options) {
    this.db = db;
    this.family = family;
    this.prefix = prefix;
    this.options = options;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(family, options, whole(key));
    } catch (RocksDBException e) {
      throw Rocks.translate(e);
    }
  }

  @Override
  public Walk walk(byte[] start, byte[] end) {
    Cursor cursor = new Cursor(start, end);
    open.add(cursor);
    return cursor;
  }

  /** Closes the walks that were left open. */
  @Override
  public void close() {
    List.copyOf(open).forEach(Cursor::close);
  }

  private byte[] whole(byte[] key) {
    return prefix.length == 0 ? key : Bytes.concat(prefix, key);
  }

  private final class Cursor implements Walk {
    private final Slice lower;
    private final Slice upper;
    private final ReadOptions bounded;
    private final RocksIterator iterator;
    private boolean valid;

    Cursor(byte[] start, byte[] end) {
      lower = new Slice(whole(start));
      upper = new Slice(whole(end));
      bounded = new ReadOptions(options).setIterateLowerBound(lower).setIterateUpperBound(upper);
      iterator = db.newIterator(family, bounded);
    }

    @Override
    public boolean seek(byte[] key) {
      live().seek(whole(key));
      return arrived();
    }

    @Override
    public boolean seekBefore(byte[] key) {
      live().seekForPrev(whole(key));
      return arrived() && (!Arrays.equals(key(), key) || previous());
    }

    @Override
    public boolean next() {
      onKey().next();
      return arrived();
    }

    @Override
    public boolean previous() {
      onKey().prev();
      return arrived();
    }

    @Override
    public byte[] key() {
      byte[] key = onKey().key();
      return prefix.length == 0 ? key : Arrays.copyOfRange(key, prefix.length, key.length);
    }

    @Override
    public byte[] value() {
      return onKey().value();
    }

    @Override
    public void close() {
      valid = false;
      open.remove(this);
      iterator.close();
      bounded.close();
      upper.close();
      lower.close();
    }

    // RocksDB would crash the process instead.
    private RocksIterator live() {
      checkState(iterator.isOwningHandle(), "the walk is closed");
      return iterator;
    }

    private RocksIterator onKey() {
      checkState(valid, "the walk is not on a key");
      return iterator;
    }

    private boolean arrived() {
      valid = iterator.isValid();
      try {
        if (!valid) {
          iterator.status();
        }
      } catch (RocksDBException e) {
        throw Rocks.translate(e);
      }
      return valid;
    }
  }
}
