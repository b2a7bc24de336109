package io.orrery.query.run;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.protobuf.ByteString;
import io.orrery.model.ItemRenderer;
import io.orrery.proto.EffectiveKeys;
import io.orrery.query.KeyRange;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.StoredItem;
import io.orrery.query.value.ItemObject;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The items of one partition that lie in the range of a request. */
public final class StoredItems {
  static final Value BY_PLACE = new Text("p");
  private static final Comparator<ByteString> PLACES =
      ByteString.unsignedLexicographicalComparator();

  final PartitionReader reader;
  private final ItemRenderer renderer;
  private final KeyRange range;
  private final ByteString start;
  private final ByteString end;
  private final List<KeyRange> matching;
  private final Meter meter;
  private final Supplier<Boolean> whole = Suppliers.memoize(this::holdsNothingElse);

  /** Only the keys in {@code keyRanges} can match the query. */
  public StoredItems(
      PartitionReader reader,
      ItemRenderer renderer,
      KeyRange range,
      List<KeyRange> keyRanges,
      Meter meter) {
    this.reader = reader;
    this.renderer = renderer;
    this.range = range;
    this.meter = meter;
    start = place(range.min());
    end = place(range.max());
    matching = range.intersect(keyRanges);
  }

  boolean isWholePartition() {
    return whole.get();
  }

  /** Whether the query is confined to certain partition keys. */
  boolean isKeyed() {
    return matching.stream().allMatch(KeyRange::isPrefix);
  }

  /** Whether a scan would read no more than this many. */
  boolean atMost(int count) {
    try (Candidates all = scan(ByteString.EMPTY)) {
      for (int seen = 0; seen <= count; seen++) {
        meter.countEntry();
        if (all.next() == null) {
          return true;
        }
      }
      return false;
    }
  }

  /** Null if the item lies outside the range. */
  @Nullable Candidate numbered(long number) {
    Supplier<ByteString> place = Suppliers.memoize(() -> requireNonNull(reader.placeOf(number)));
    if (!range.isPrefix() && isWholePartition()) {
      return at(number, place);
    }
    return PLACES.compare(place.get(), start) >= 0 && PLACES.compare(place.get(), end) < 0
        ? at(number, place)
        : null;
  }

  Candidates scan(ByteString from) {
    return new Scan(from);
  }

  private Candidate at(long number, Supplier<ByteString> place) {
    return new Candidate(
        number, place, () -> open(requireNonNull(reader.itemAt(place.get()))), List.of());
  }

  private Value open(StoredItem stored) {
    meter.countItem(stored.item().getBody().size());
    return new ItemObject(stored, renderer);
  }

  private boolean holdsNothingElse() {
    return isEmpty(ByteString.EMPTY, start) && isEmpty(end, place(KeyRange.ALL.max()));
  }

  private boolean isEmpty(ByteString from, ByteString to) {
    if (from.equals(to)) {
      return true;
    }
    try (PartitionReader.ItemCursor items = reader.items(from, to)) {
      return items.next() == null;
    }
  }

  private static ByteString place(String hex) {
    try {
      return ByteString.copyFrom(EffectiveKeys.fromHex(hex));
    } catch (IllegalArgumentException e) {
      throw Tokens.invalid();
    }
  }

  private final class Scan implements Candidates {
    private final Iterator<KeyRange> ranges = matching.iterator();
    private final ByteString from;
    private PartitionReader.@Nullable ItemCursor items;

    Scan(ByteString from) {
      this.from = from;
    }

    @Override
    public @Nullable Candidate next() {
      while (true) {
        PartitionReader.ItemCursor open = items;
        StoredItem stored = open == null ? null : open.next();
        if (open != null && stored != null) {
          return new Candidate(
              stored.item().getNumber(), open::place, () -> open(stored), List.of());
        }
        close();
        if (!ranges.hasNext()) {
          return null;
        }
        KeyRange next = ranges.next();
        items =
            reader.items(
                Collections.max(List.of(from, place(next.min())), PLACES), place(next.max()));
      }
    }

    @Override
    public Value cursor(Candidate last) {
      return JsonArray.of(BY_PLACE, Tokens.ofBytes(last.place().get()));
    }

    @Override
    public void close() {
      if (items != null) {
        items.close();
        items = null;
      }
    }
  }
}
