package io.orrery.query.run;

import com.google.protobuf.ByteString;
import io.orrery.query.plan.Filter;
import io.orrery.query.plan.ItemPath;
import io.orrery.query.plan.Ordering;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.run.Postings.Numbers;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how to read a partition. Items come by place from a scan, by number from postings, or by
 * value from one index. A cursor names its order, and every order can be had without any index, so
 * a query survives a change of policy.
 */
final class IndexedSource implements ItemSource {
  private static final Value BY_NUMBER = new Text("n");
  private static final Value BY_VALUE = new Text("v");

  /** Up to this many items of given partition keys are simply scanned. */
  private static final int SMALL = 256;

  /** A range with more entries is not worth collecting anew for each page. */
  private static final int NARROW = 10_000;

  private static final int MOST_NUMBERS = 1 << 20;

  /** Roughly how many items a scan reads in the time of one lookup. */
  private static final int SCANNED_PER_LOOKUP = 4;

  private final QueryPlan plan;
  private final Filter filter;
  private final StoredItems items;
  private final Meter meter;

  IndexedSource(QueryPlan plan, StoredItems items, Meter meter) {
    this.plan = plan;
    this.filter = plan.filter();
    this.items = items;
    this.meter = meter;
  }

  @Override
  public long knownCount() {
    return filter.conjuncts().isEmpty() && items.isWholePartition()
        ? items.reader.visibleCount()
        : -1;
  }

  @Override
  public Candidates unordered(Value cursor, int wanted) {
    if (cursor.at(0).equals(StoredItems.BY_PLACE)) {
      return items.scan(Tokens.bytes(cursor.at(1)));
    }
    if (cursor.at(0).equals(BY_VALUE)) {
      ItemPath path = new ItemPath(cursor.at(1).elements());
      if (!path.isPlain()) {
        throw Tokens.invalid();
      }
      return byValue(path, Position.fromJson(cursor.at(2), Ordering.by(path, false)), wanted);
    }
    Postings postings = new Postings(items.reader, meter);
    try {
      if (!cursor.isDefined()) {
        return choose(postings, wanted);
      }
      if (!cursor.at(0).equals(BY_NUMBER)) {
        throw Tokens.invalid();
      }
      Numbers found = postings.find(filter, NARROW);
      found = found != null ? found : postings.find(filter, wide());
      return byNumber(
          postings, found != null ? found : postings.everything(), Tokens.count(cursor.at(1)));
    } catch (RuntimeException e) {
      postings.close();
      throw e;
    }
  }

  @Override
  public Candidates ordered(Ordering ordering, @Nullable Position from, int wanted) {
    MemorySort sort = new MemorySort(plan, meter, ordering, wanted);
    SortIndex index = SortIndex.choose(items.reader, ordering, filter);
    boolean settled =
        index != null && filter.conjuncts().stream().allMatch(part -> index.narrows(part, filter));
    boolean partOfPartition = items.isKeyed() && !items.isWholePartition();
    if (partOfPartition && (index == null || index.fixed().isEmpty()) && items.atMost(SMALL)) {
      return sort.of(() -> items.scan(ByteString.EMPTY), from);
    }
    long[] numbers = settled ? null : numbers(index == null ? wide() : NARROW);
    if (numbers == null) {
      return index == null
          ? sort.of(() -> items.scan(ByteString.EMPTY), from)
          : new IndexOrder(items, index, sort, number -> true, from);
    }
    // Walking the index passes over every entry that does not match, but loads only what it needs.
    double entriesWalked =
        (double) wanted * (double) items.reader.itemCount() / Math.max(1, numbers.length);
    if (index == null || numbers.length <= 2 * wanted || entriesWalked > 20.0 * numbers.length) {
      return sort.of(
          () -> byNumber(new Postings(items.reader, meter), Numbers.of(numbers, false), 0), from);
    }
    return new IndexOrder(
        items, index, sort, number -> Arrays.binarySearch(numbers, number) >= 0, from);
  }

  private Candidates choose(Postings postings, int wanted) {
    if (items.isKeyed()) {
      Numbers few = postings.findAtMost(filter, SMALL);
      if (few != null) {
        return byNumber(postings, few, 0);
      }
      if (items.atMost(SMALL)) {
        return items.scan(ByteString.EMPTY);
      }
    }
    if (plan.isGrouped()) {
      return chooseForGroups(postings, wanted);
    }
    Numbers found = postings.find(filter, NARROW);
    if (found == null) {
      postings.close();
      for (Filter part : items.isKeyed() ? List.<Filter>of() : filter.conjuncts()) {
        if (part instanceof Filter.InRange leaf
            && !leaf.path().passesThroughArray()
            && items.reader.covers(leaf.path())) {
          return byValue(ItemPath.of(leaf.path()), null, wanted);
        }
      }
      found = postings.find(filter, wide());
    }
    return orScan(postings, found);
  }

  /** Every match will be read, so an index pays only if it rules out most items or spares loads. */
  private Candidates chooseForGroups(Postings postings, int wanted) {
    Numbers counted = plan.countsItems() ? postings.find(filter, MOST_NUMBERS) : null;
    if (counted != null && counted.exact()) {
      return byNumber(postings, counted, 0);
    }
    postings.close();
    ItemPath only = plan.onlyPath();
    if (only != null
        && items.reader.covers(only.indexPath())
        && !items.isKeyed()
        && items.isWholePartition()
        && filter.conjuncts().stream().noneMatch(Filter.Any.class::isInstance)) {
      boolean exact =
          filter.conjuncts().stream()
              .allMatch(part -> part instanceof Filter.InRange leaf && leaf.range().exact());
      return exact && plan.needsOnlyExtremes() ? extremes(only) : byValue(only, null, wanted);
    }
    return orScan(postings, postings.findAtMost(filter, wide()));
  }

  private Candidates orScan(Postings postings, @Nullable Numbers found) {
    if (found != null) {
      return byNumber(postings, found, 0);
    }
    postings.close();
    return items.scan(ByteString.EMPTY);
  }

  private int wide() {
    return (int)
        Math.max(NARROW, Math.min(MOST_NUMBERS, items.reader.itemCount() / SCANNED_PER_LOOKUP));
  }

  private long @Nullable [] numbers(int limit) {
    try (Postings postings = new Postings(items.reader, meter)) {
      Numbers found = postings.find(filter, limit);
      return found == null ? null : found.toArray(limit);
    }
  }

  private Candidates byNumber(Postings postings, Numbers numbers, long first) {
    return new Candidates() {
      private long least = first;

      @Override
      public @Nullable Candidate next() {
        for (long number; (number = numbers.ceiling().applyAsLong(least)) != Postings.END; ) {
          least = number + 1;
          Candidate found = items.numbered(number);
          if (found != null) {
            return found;
          }
        }
        return null;
      }

      @Override
      public Value cursor(Candidate last) {
        return JsonArray.of(BY_NUMBER, Num.of(last.number()));
      }

      @Override
      public boolean exact() {
        return numbers.exact();
      }

      @Override
      public void close() {
        postings.close();
      }
    };
  }

  private Candidates byValue(ItemPath path, @Nullable Position from, int wanted) {
    Candidates sorted = ordered(Ordering.by(path, false), from, wanted);
    boolean covering = path.equals(plan.onlyPath());
    return new Candidates() {
      @Override
      public @Nullable Candidate next() {
        Candidate next = sorted.next();
        return next != null && covering ? fromKey(path, next) : next;
      }

      @Override
      public Value cursor(Candidate last) {
        return JsonArray.of(BY_VALUE, JsonArray.of(path.steps()), sorted.cursor(last));
      }

      @Override
      public boolean presorted() {
        return sorted.presorted();
      }

      @Override
      public void close() {
        sorted.close();
      }
    };
  }

  /** The items with the least and the greatest value at a path. */
  private Candidates extremes(ItemPath path) {
    List<Candidate> ends = new ArrayList<>();
    Position pastUndefined = new Position(List.of(Atom.NULL), 0, 0, 0);
    for (boolean descending : List.of(false, true)) {
      try (Candidates sorted =
          ordered(Ordering.by(path, descending), descending ? null : pastUndefined, 1)) {
        Stream.ofNullable(sorted.next()).forEach(end -> ends.add(fromKey(path, end)));
      }
    }
    Iterator<Candidate> both = ends.iterator();
    return new Candidates() {
      @Override
      public @Nullable Candidate next() {
        return both.hasNext() ? both.next() : null;
      }

      @Override
      public Value cursor(Candidate last) {
        return JsonArray.of(BY_VALUE, JsonArray.of(path.steps()), last.position().toJson());
      }
    };
  }

  /** Spares the load if the index holds the value in full. */
  private static Candidate fromKey(ItemPath path, Candidate candidate) {
    Value key = candidate.keys().get(0);
    boolean inFull =
        key instanceof Num number
            ? Math.abs(number.value()) < 0x1p53
            : !key.isDefined() || key.type().isPrimitive();
    return inFull
        ? new Candidate(
            candidate.number(), candidate.place(), () -> path.itemWith(key), candidate.keys())
        : candidate;
  }
}
