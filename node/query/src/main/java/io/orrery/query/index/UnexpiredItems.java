package io.orrery.query.index;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Item;
import io.orrery.query.index.PartitionReader.Direction;
import io.orrery.query.index.PartitionReader.IndexCursor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A partition without the items that have expired but are not yet purged. */
public final class UnexpiredItems implements PartitionReader {
  /** With more expired items than this, each index entry costs a load. */
  public static final int MOST_LISTED = 10_000;

  private final PartitionReader all;
  private final Predicate<Item> expired;
  private final Set<Long> listed = new HashSet<>();
  private final boolean allListed;

  /**
   * Takes the first {@link #MOST_LISTED} expired items, of which some may since have been written.
   */
  public UnexpiredItems(
      PartitionReader all,
      Predicate<Item> expired,
      List<Lookups.Entry> first,
      Predicate<ByteString> written) {
    this.all = all;
    this.expired = expired;
    allListed = first.size() < MOST_LISTED;
    first.stream()
        .filter(entry -> !written.test(entry.place()))
        .forEach(entry -> listed.add(entry.number()));
  }

  @Override
  public long itemCount() {
    return all.itemCount();
  }

  @Override
  public long visibleCount() {
    return allListed ? all.itemCount() - listed.size() : -1;
  }

  @Override
  public ItemCursor items(ByteString start, ByteString end) {
    ItemCursor cursor = all.items(start, end);
    return new ItemCursor() {
      @Override
      public @Nullable StoredItem next() {
        StoredItem item = cursor.next();
        while (item != null && expired.test(item.item())) {
          item = cursor.next();
        }
        return item;
      }

      @Override
      public ByteString place() {
        return cursor.place();
      }

      @Override
      public void close() {
        cursor.close();
      }
    };
  }

  @Override
  public @Nullable ByteString placeOf(long number) {
    return all.placeOf(number);
  }

  @Override
  public @Nullable StoredItem itemAt(ByteString place) {
    return all.itemAt(place);
  }

  @Override
  public boolean covers(IndexPath path) {
    return all.covers(path);
  }

  @Override
  public List<CompositeIndex> composites() {
    return all.composites();
  }

  @Override
  public boolean coversSpatially(IndexPath path) {
    return all.coversSpatially(path);
  }

  @Override
  public IndexCursor terms(IndexPath path, TermRange range, Direction direction, ByteString after) {
    return filtered(all.terms(path, range, direction, after));
  }

  @Override
  public IndexCursor composite(
      CompositeIndex index, TermRange range, Direction direction, ByteString after) {
    return filtered(all.composite(index, range, direction, after));
  }

  @Override
  public IndexCursor shapes(IndexPath path, GeoBox box, ByteString after) {
    return filtered(all.shapes(path, box, after));
  }

  private boolean hidden(long number) {
    return listed.contains(number)
        || (!allListed && expired.test(requireNonNull(all.load(number)).item()));
  }

  private IndexCursor filtered(IndexCursor cursor) {
    return listed.isEmpty() && allListed ? cursor : new Filtered(cursor);
  }

  private final class Filtered implements IndexCursor {
    private final IndexCursor cursor;

    Filtered(IndexCursor cursor) {
      this.cursor = cursor;
    }

    @Override
    public boolean next() {
      while (cursor.next()) {
        if (!hidden(cursor.number())) {
          return true;
        }
      }
      return false;
    }

    @Override
    public boolean skipTo(long number) {
      return cursor.skipTo(number) && (!hidden(cursor.number()) || next());
    }

    @Override
    public long number() {
      return cursor.number();
    }

    @Override
    public List<Term> terms() {
      return cursor.terms();
    }

    @Override
    public ByteString position() {
      return cursor.position();
    }

    @Override
    public void close() {
      cursor.close();
    }
  }
}
