package io.orrery.query.index;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.model.TimeToLive;
import io.orrery.proto.log.Item;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * The index entries that every item has, whatever the policy: by the LSN of its last write, by when
 * its own time to live runs out, and by its unique keys. Each ends with the item's number, and its
 * value tells when the write was committed, whether that decides the item's expiry, and its place.
 * LSNs are in order of time, except for tentative writes, which are listed by timestamp as well.
 */
public final class Lookups {
  private static final byte EXPIRY = 'e';
  private static final byte LATE = 'l';
  private static final byte WRITTEN = 'w';
  private static final byte UNIQUE = 'u';
  private static final int PLACE_AT = 1 + Long.BYTES;

  /** An item's entry. Its order is an LSN or a second of expiry. */
  public record Entry(
      long order, long number, long timestamp, boolean expiresOtherwise, ByteString place) {}

  /**
   * No item that takes the default time to live was written before {@code lsn} or, if tentatively,
   * before the second {@code late}, and none with its own expires before {@code expiry}. Starting
   * there passes over the tombstones of the rest.
   */
  public record Floors(long lsn, long expiry, long late) {
    public static final Floors NONE = new Floors(0, 0, 0);
    public static final Floors HIGHEST = new Floors(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

    /** What the floors must be lowered to for an item that has just been written. */
    public static Floors beneath(Item item) {
      boolean late = isLate(item) && item.getTtl() == 0;
      return item.getTtl() <= 0 && !late
          ? HIGHEST
          : new Floors(
              Long.MAX_VALUE,
              TimeToLive.ownExpiry(item),
              late ? item.getTimestamp() : Long.MAX_VALUE);
    }

    public Floors lowest(Floors other) {
      return new Floors(
          Math.min(lsn, other.lsn), Math.min(expiry, other.expiry), Math.min(late, other.late));
    }
  }

  public record Expired(List<Entry> entries, Floors floors) {}

  private final KeySpace index;

  Lookups(KeySpace index) {
    this.index = index;
  }

  /**
   * An item that lies beneath a tentative write is in the change feed and keeps its unique keys,
   * but does not expire.
   */
  static void entries(
      ByteString place, Item item, boolean hidden, BiConsumer<byte[], byte[]> sink) {
    byte[] value = new byte[PLACE_AT + place.size()];
    place.copyTo(
        ByteBuffer.wrap(value)
            .putLong(Math.max(item.getTimestamp(), item.getConfirmedAt()))
            .put((byte) (item.getTtl() != 0 || hidden || isLate(item) ? 1 : 0)));
    if (item.getLsn() != 0) {
      sink.accept(key(WRITTEN, item.getLsn(), item.getNumber()), value);
    }
    if (!hidden && item.getTtl() > 0) {
      sink.accept(key(EXPIRY, TimeToLive.ownExpiry(item), item.getNumber()), value);
    }
    if (!hidden && item.getTtl() == 0 && isLate(item)) {
      sink.accept(key(LATE, item.getTimestamp(), item.getNumber()), value);
    }
    for (int i = 0; i < item.getUniqueCount(); i++) {
      sink.accept(uniqueKey(item.getUnique(i), item.getNumber()), value);
    }
  }

  private static boolean isLate(Item item) {
    return item.getLsn() == 0 || item.getConfirmedAt() != 0;
  }

  /** Shows the items last written after an LSN to a visitor, which returns whether to go on. */
  public void visitWrittenAfter(long lsn, Predicate<Entry> visitor) {
    visit(WRITTEN, lsn + 1, visitor);
  }

  /**
   * An LSN from which a search finds every item written since a time, if clocks have not gone back.
   */
  public long lsnBefore(long seconds, long lastLsn) {
    long low = 0;
    try (KeySpace.Walk walk = index.walk(key(WRITTEN, 0, 0), key(WRITTEN, lastLsn + 1, 0))) {
      for (long high = lastLsn; low < high; ) {
        long middle = (low + high + 1) >>> 1;
        Entry next = walk.seek(key(WRITTEN, middle, 0)) ? entry(walk) : null;
        if (next != null && next.order() <= high && next.timestamp() < seconds) {
          low = next.order();
        } else {
          high = middle - 1;
        }
      }
    }
    return low;
  }

  /** The places of the items that have a term of a unique key. Tentative writes allow several. */
  public List<ByteString> holdersOf(ByteString term) {
    byte[] first = uniqueKey(term, 0);
    List<ByteString> places = new ArrayList<>(1);
    try (KeySpace.Walk walk = index.walk(first, uniqueKey(term, Long.MAX_VALUE))) {
      for (boolean more = walk.seek(first); more; more = walk.next()) {
        places.add(entry(walk).place());
      }
    }
    return places;
  }

  /** Up to {@code most} expired items, from an index that holds at least {@code appliedLsn}. */
  public Expired expired(
      TimeToLive ttl, long nowSeconds, int most, Floors floors, long appliedLsn) {
    List<Entry> found = new ArrayList<>();
    long[] first = {
      Long.MAX_VALUE,
      ttl.defaultSeconds() > 0 ? appliedLsn + 1 : floors.lsn(),
      ttl.defaultSeconds() > 0 ? Long.MAX_VALUE : floors.late()
    };
    visit(
        EXPIRY,
        floors.expiry(),
        entry -> {
          first[0] = Math.min(first[0], entry.order());
          return entry.order() <= nowSeconds && found.size() < most && found.add(entry);
        });
    if (ttl.defaultSeconds() > 0) {
      visit(
          WRITTEN,
          floors.lsn(),
          entry -> {
            if (entry.expiresOtherwise()) {
              return true;
            }
            first[1] = Math.min(first[1], entry.order());
            return ttl.outlivesDefault(entry.timestamp(), nowSeconds)
                && found.size() < most
                && found.add(entry);
          });
      visit(
          LATE,
          floors.late(),
          entry -> {
            first[2] = Math.min(first[2], entry.order());
            return ttl.outlivesDefault(entry.order(), nowSeconds)
                && found.size() < most
                && found.add(entry);
          });
    }
    return new Expired(found, new Floors(first[1], first[0], first[2]));
  }

  private void visit(byte kind, long from, Predicate<Entry> visitor) {
    byte[] start = key(kind, from, 0);
    try (KeySpace.Walk walk = index.walk(start, new byte[] {(byte) (kind + 1)})) {
      boolean more = walk.seek(start);
      while (more && visitor.test(entry(walk))) {
        more = walk.next();
      }
    }
  }

  private static Entry entry(KeySpace.Walk walk) {
    byte[] key = walk.key();
    byte[] value = walk.value();
    return new Entry(
        ByteBuffer.wrap(key).getLong(1),
        IndexKeys.number(key),
        ByteBuffer.wrap(value).getLong(),
        value[Long.BYTES] != 0,
        UnsafeByteOperations.unsafeWrap(value, PLACE_AT, value.length - PLACE_AT));
  }

  private static byte[] key(byte kind, long order, long number) {
    return IndexKeys.entry(kind, order, IndexKeys.NO_VALUE, 0, number);
  }

  private static byte[] uniqueKey(ByteString term, long number) {
    return ByteBuffer.allocate(1 + term.size() + Long.BYTES)
        .put(UNIQUE)
        .put(term.asReadOnlyByteBuffer())
        .putLong(number)
        .array();
  }
}
