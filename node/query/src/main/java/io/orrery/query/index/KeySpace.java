package io.orrery.query.index;

import org.jspecify.annotations.Nullable;

/** Keys in unsigned byte order, with their values. All that an index needs of a store. */
public interface KeySpace {
  /** Moves among the keys between two bounds. Each move tells whether it ended on a key. */
  interface Walk extends AutoCloseable {
    /** To the first key that is not below this one. */
    boolean seek(byte[] key);

    /** To the last key below this one. */
    boolean seekBefore(byte[] key);

    boolean next();

    boolean previous();

    byte[] key();

    byte[] value();

    @Override
    void close();
  }

  byte @Nullable [] get(byte[] key);

  /** From {@code start} up to but not including {@code end}, which must be above it. */
  Walk walk(byte[] start, byte[] end);
}
