package io.orrery.query.index;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A key space as it would be after some changes, which are kept in memory. */
final class EditedKeys implements KeySpace {
  static final KeySpace NONE = new NoKeys();

  private final KeySpace base;
  private final NavigableMap<byte[], Optional<byte[]>> edits =
      new TreeMap<>(Arrays::compareUnsigned);

  EditedKeys(KeySpace base) {
    this.base = base;
  }

  /** Deletes the key if there is no value. */
  void put(byte[] key, byte @Nullable [] value) {
    edits.put(key, Optional.ofNullable(value));
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    Optional<byte[]> edit = edits.get(key);
    return edit == null ? base.get(key) : edit.orElse(null);
  }

  @Override
  public Walk walk(byte[] start, byte[] end) {
    return edits.isEmpty()
        ? base.walk(start, end)
        : new Merged(base.walk(start, end), edits.subMap(start, true, end, false));
  }

  private static final class Merged implements Walk {
    private final Walk below;
    private final NavigableMap<byte[], Optional<byte[]>> above;
    private byte[] key = {};
    private byte[] value = {};

    Merged(Walk below, NavigableMap<byte[], Optional<byte[]>> above) {
      this.below = below;
      this.above = above;
    }

    @Override
    public boolean seek(byte[] from) {
      return settle(below.seek(from), above.ceilingEntry(from), true);
    }

    @Override
    public boolean seekBefore(byte[] from) {
      return settle(below.seekBefore(from), above.lowerEntry(from), false);
    }

    @Override
    public boolean next() {
      return seek(Arrays.copyOf(key, key.length + 1));
    }

    @Override
    public boolean previous() {
      return seekBefore(key);
    }

    @Override
    public byte[] key() {
      return key;
    }

    @Override
    public byte[] value() {
      return value;
    }

    @Override
    public void close() {
      below.close();
    }

    /** Goes to the nearer of the two candidates, passing over deleted keys. */
    private boolean settle(
        boolean foundBelow, Map.@Nullable Entry<byte[], Optional<byte[]>> first, boolean forwards) {
      boolean more = foundBelow;
      for (Map.Entry<byte[], Optional<byte[]>> edit = first;
          edit != null;
          edit = forwards ? above.higherEntry(edit.getKey()) : above.lowerEntry(edit.getKey())) {
        int order =
            more ? Arrays.compareUnsigned(below.key(), edit.getKey()) * (forwards ? 1 : -1) : 1;
        if (order < 0) {
          break;
        }
        if (edit.getValue().isPresent()) {
          key = edit.getKey();
          value = edit.getValue().get();
          return true;
        }
        if (order == 0) {
          more = forwards ? below.next() : below.previous();
        }
      }
      if (more) {
        key = below.key();
        value = below.value();
      }
      return more;
    }
  }

  private static final class NoKeys implements KeySpace, KeySpace.Walk {
    @Override
    public byte @Nullable [] get(byte[] key) {
      return null;
    }

    @Override
    public Walk walk(byte[] start, byte[] end) {
      return this;
    }

    @Override
    public boolean seek(byte[] key) {
      return false;
    }

    @Override
    public boolean seekBefore(byte[] key) {
      return false;
    }

    @Override
    public boolean next() {
      return false;
    }

    @Override
    public boolean previous() {
      return false;
    }

    @Override
    public byte[] key() {
      throw new NoSuchElementException();
    }

    @Override
    public byte[] value() {
      throw new NoSuchElementException();
    }

    @Override
    public void close() {}
  }
}
