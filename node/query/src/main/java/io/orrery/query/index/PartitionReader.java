package io.orrery.query.index;

import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's items and indexes as of one moment. One thread uses it, and its cursors end with
 * it. Places and positions mean the same on every replica.
 */
public interface PartitionReader {
  /** Items in the order of their places. A place is an effective partition key and then an id. */
  interface ItemCursor extends AutoCloseable {
    @Nullable StoredItem next();

    /** The place of the item last returned. */
    ByteString place();

    @Override
    void close();
  }

  /** Entries of an index. It starts before the first. */
  interface IndexCursor extends AutoCloseable {
    boolean next();

    /**
     * Moves on to the first entry with the current term and at least this number, or failing that
     * to the next term. Only for {@link Direction#ASCENDING}, and only while on an entry.
     */
    boolean skipTo(long number);

    long number();

    /** One term, or one for each part of a composite index, or none for a spatial index. */
    List<Term> terms();

    /** A cursor that is opened after this goes on with the next entry. */
    ByteString position();

    @Override
    void close();
  }

  /** Which way terms run, and which way the item numbers run within one term. */
  enum Direction {
    ASCENDING,
    DESCENDING,
    ASCENDING_WITH_TIES_DESCENDING
  }

  /** May count items that are hidden. */
  long itemCount();

  /** How many items a reader sees, or -1 if that is not known without looking. */
  default long visibleCount() {
    return itemCount();
  }

  /** From {@code start} up to but not including {@code end}. */
  ItemCursor items(ByteString start, ByteString end);

  /** Where the item with this number is, found without loading it. */
  @Nullable ByteString placeOf(long number);

  @Nullable StoredItem itemAt(ByteString place);

  default @Nullable StoredItem load(long number) {
    ByteString place = placeOf(number);
    return place == null ? null : itemAt(place);
  }

  /** Whether every item is indexed at this path, which during a rebuild may not be so yet. */
  boolean covers(IndexPath path);

  /** The composite indexes that hold every item. */
  List<CompositeIndex> composites();

  boolean coversSpatially(IndexPath path);

  /**
   * The values at a covered path. A path through no array has one entry for each item, undefined if
   * the item lacks it; any other has one for each distinct term of an item.
   *
   * @param after a position, or empty to start
   */
  IndexCursor terms(IndexPath path, TermRange range, Direction direction, ByteString after);

  /** One entry for each item. The range comes from {@link CompositeIndex#range}. */
  IndexCursor composite(
      CompositeIndex index, TermRange range, Direction direction, ByteString after);

  /** The items whose shape at a path may touch a box, each once unless the path has an array. */
  IndexCursor shapes(IndexPath path, GeoBox box, ByteString after);
}
