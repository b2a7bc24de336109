package io.orrery.query.run;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.ImmutableLongArray;
import com.google.protobuf.ByteString;
import io.orrery.query.index.CompositeIndex;
import io.orrery.query.index.IndexPath;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.PartitionReader.Direction;
import io.orrery.query.index.PartitionReader.IndexCursor;
import io.orrery.query.index.Term;
import io.orrery.query.index.TermRange;
import io.orrery.query.plan.CompositeMatch;
import io.orrery.query.plan.Filter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds, from indexes alone, the numbers of the items that may pass a filter. Equalities are read
 * as they are needed and intersected by leaping. Ranges must be collected and sorted first, so they
 * are given up when they hold more entries than a limit.
 */
final class Postings implements AutoCloseable {
  static final long END = Long.MAX_VALUE;
  private static final int MOST_OPEN_CURSORS = 64;
  private static final int FEW = 16;

  /**
   * A set of numbers.
   *
   * @param ceiling gives the least that is not below its argument, which must never decrease
   * @param exact whether all of them pass the filter
   */
  record Numbers(LongUnaryOperator ceiling, boolean exact) {
    static Numbers of(long[] sorted, boolean exact) {
      int[] at = {0};
      return new Numbers(
          least -> {
            while (at[0] < sorted.length && sorted[at[0]] < least) {
              at[0]++;
            }
            return at[0] < sorted.length ? sorted[at[0]] : END;
          },
          exact);
    }

    /** Uses them up. Null if there are more than the limit. */
    long @Nullable [] toArray(int limit) {
      ImmutableLongArray.Builder all = ImmutableLongArray.builder();
      int count = 0;
      for (long number = ceiling.applyAsLong(0);
          number != END;
          number = ceiling.applyAsLong(number + 1)) {
        if (++count > limit) {
          return null;
        }
        all.add(number);
      }
      return all.build().toArray();
    }
  }

  private final PartitionReader reader;
  private final Meter meter;
  private final Deque<IndexCursor> open = new ArrayDeque<>();

  Postings(PartitionReader reader, Meter meter) {
    this.reader = reader;
    this.meter = meter;
  }

  /** Null if indexes do not narrow the filter enough. */
  @Nullable Numbers find(Filter filter, int limit) {
    if (filter instanceof Filter.InRange leaf) {
      return inRange(leaf, limit);
    }
    if (filter instanceof Filter.Near near) {
      String name = near.path() + "/*";
      if (!reader.coversSpatially(near.path())) {
        meter.potentialIndexes.add(name);
        return null;
      }
      return collect(name, reader.shapes(near.path(), near.box(), ByteString.EMPTY), false, limit);
    }
    if (filter instanceof Filter.Any any) {
      return any.parts().size() + open.size() > MOST_OPEN_CURSORS
          ? collectUnion(any.parts(), limit)
          : union(any.parts(), limit);
    }
    return filter instanceof Filter.All all ? intersection(all, limit) : null;
  }

  /** Like {@link #find}, but null also if equalities give more than the limit. */
  @Nullable Numbers findAtMost(Filter filter, int limit) {
    int kept = open.size();
    Numbers found = find(filter, limit);
    long[] all = found == null ? null : found.toArray(limit);
    closeDownTo(kept);
    return found == null || all == null ? null : Numbers.of(all, found.exact());
  }

  /** No item stores a _rid, so the items that lack one are all of them. */
  Numbers everything() {
    return lazily(IndexPath.of("_rid"), TermRange.equalTo(Term.UNDEFINED), false);
  }

  @Override
  public void close() {
    closeDownTo(0);
  }

  private @Nullable Numbers inRange(Filter.InRange leaf, int limit) {
    String name = leaf.path() + "/?";
    if (!reader.covers(leaf.path())) {
      meter.potentialIndexes.add(name);
      return null;
    }
    if (leaf.equal() == null) {
      return collect(
          name,
          reader.terms(leaf.path(), leaf.range(), Direction.ASCENDING, ByteString.EMPTY),
          leaf.range().exact(),
          limit);
    }
    meter.usedIndexes.add(name);
    return lazily(leaf.path(), leaf.range(), leaf.range().exact());
  }

  private Numbers lazily(IndexPath path, TermRange oneTerm, boolean exact) {
    IndexCursor cursor = reader.terms(path, oneTerm, Direction.ASCENDING, ByteString.EMPTY);
    open.push(cursor);
    long[] current = {-1};
    return new Numbers(
        least -> {
          if (current[0] < least) {
            meter.countEntry();
            // A step is far cheaper than a seek, and is often enough.
            current[0] = cursor.next() && cursor.skipTo(least) ? cursor.number() : END;
          }
          return current[0];
        },
        exact);
  }

  private @Nullable Numbers collect(String name, IndexCursor cursor, boolean exact, int limit) {
    ImmutableLongArray.Builder all = ImmutableLongArray.builder();
    try (cursor) {
      for (int count = 0; cursor.next(); count++) {
        if (count == limit) {
          return null;
        }
        meter.countEntry();
        all.add(cursor.number());
      }
    }
    meter.usedIndexes.add(name);
    return sorted(all, exact);
  }

  private @Nullable Numbers union(List<Filter> filters, int limit) {
    List<Numbers> parts = new ArrayList<>();
    for (Filter filter : filters) {
      Numbers part = find(filter, limit / filters.size() + 1);
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return new Numbers(
        least -> {
          long lowest = END;
          for (Numbers part : parts) {
            lowest = Math.min(lowest, part.ceiling().applyAsLong(least));
          }
          return lowest;
        },
        parts.stream().allMatch(Numbers::exact));
  }

  private @Nullable Numbers collectUnion(List<Filter> filters, int limit) {
    ImmutableLongArray.Builder all = ImmutableLongArray.builder();
    boolean exact = true;
    int left = limit;
    for (Filter filter : filters) {
      Numbers part = findAtMost(filter, left);
      if (part == null) {
        return null;
      }
      long[] numbers = requireNonNull(part.toArray(left));
      all.addAll(numbers);
      left -= numbers.length;
      exact &= part.exact();
    }
    return sorted(all, exact);
  }

  private @Nullable Numbers intersection(Filter.All all, int limit) {
    List<Filter> left = new ArrayList<>(all.parts());
    List<Numbers> parts = new ArrayList<>();
    List<Filter> equalities =
        left.stream()
            .filter(part -> part instanceof Filter.InRange leaf && leaf.equal() != null)
            .toList();
    if (!equalities.isEmpty() && equalities.size() < left.size()) {
      Numbers few = findAtMost(new Filter.All(equalities), FEW);
      // Loading a few items is cheaper than reading a range to rule them out.
      if (few != null) {
        return new Numbers(few.ceiling(), false);
      }
    }
    for (CompositeIndex index : reader.composites()) {
      CompositeMatch match = CompositeMatch.of(index, all);
      Numbers found =
          parts.isEmpty() && match.isWorthwhile()
              ? collect(
                  index.toString(),
                  reader.composite(index, match.range(), Direction.ASCENDING, ByteString.EMPTY),
                  true,
                  limit)
              : null;
      if (found != null) {
        parts.add(found);
        left.removeIf(match::settles);
      }
    }
    boolean exact = true;
    for (Filter filter : left) {
      Numbers part =
          open.size() < 2 * MOST_OPEN_CURSORS && parts.size() < FEW ? find(filter, limit) : null;
      exact &= part != null && part.exact();
      if (part != null) {
        parts.add(part);
      }
    }
    return parts.isEmpty() ? null : new Numbers(least -> leapfrog(parts, least), exact);
  }

  private static long leapfrog(List<Numbers> parts, long least) {
    long candidate = least;
    for (int i = 0, agreed = 0;
        agreed < parts.size() && candidate != END;
        i = (i + 1) % parts.size()) {
      long found = parts.get(i).ceiling().applyAsLong(candidate);
      agreed = found == candidate ? agreed + 1 : 1;
      candidate = found;
    }
    return candidate;
  }

  private static Numbers sorted(ImmutableLongArray.Builder all, boolean exact) {
    long[] numbers = all.build().toArray();
    Arrays.sort(numbers);
    return Numbers.of(numbers, exact);
  }

  private void closeDownTo(int count) {
    while (open.size() > count) {
      open.pop().close();
    }
  }
}
