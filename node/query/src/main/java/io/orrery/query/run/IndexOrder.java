package io.orrery.query.run;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.query.index.PartitionReader.IndexCursor;
import io.orrery.query.index.Term;
import io.orrery.query.plan.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads items in the order of an index, sorting in memory only the runs that it leaves open. */
final class IndexOrder implements Candidates {
  private static final Candidates NO_RUN = () -> null;

  private final StoredItems items;
  private final SortIndex index;
  private final MemorySort sort;
  private final LongPredicate mayMatch;
  private final @Nullable Position from;
  private IndexCursor cursor;
  private Candidates run = NO_RUN;

  IndexOrder(
      StoredItems items,
      SortIndex index,
      MemorySort sort,
      LongPredicate mayMatch,
      @Nullable Position from) {
    this.items = items;
    this.index = index;
    this.sort = sort;
    this.mayMatch = mayMatch;
    this.from = from;
    sort.meter().usedIndexes.add(index.name());
    cursor = index.open(items.reader, from == null ? ByteString.EMPTY : before(from));
  }

  @Override
  public @Nullable Candidate next() {
    Candidate found = run.next();
    while (found == null && cursor.next()) {
      Candidate entry = entry(cursor);
      if (entry == null) {
        continue;
      }
      List<Term> terms = cursor.terms();
      List<Term> shared = index.unsortedRun(terms);
      if (shared.isEmpty()) {
        run = NO_RUN;
        found =
            entry.withKeys(
                new ArrayList<>(
                    Lists.transform(
                        terms.subList(index.fixed().size(), terms.size()), Terms::sortKey)));
        found = precedesStart(found) ? null : found;
      } else {
        cursor.close();
        cursor = index.open(items.reader, index.positions().after(shared));
        run = sort.of(() -> new Run(shared), from);
        found = run.next();
      }
    }
    return found;
  }

  @Override
  public boolean presorted() {
    return run.presorted();
  }

  @Override
  public void close() {
    cursor.close();
  }

  private ByteString before(Position position) {
    List<Term> terms =
        Stream.concat(index.fixed().stream(), position.keys().stream().map(Terms::of)).toList();
    List<Term> shared = index.unsortedRun(terms);
    return shared.isEmpty()
        ? index.positions().before(terms, position.number())
        : index.positions().before(shared);
  }

  /** Another partition's item can have the same keys and number, and so be the start. */
  private boolean precedesStart(Candidate candidate) {
    return from != null
        && candidate.number() == from.number()
        && Position.order(sort.ordering()).compare(candidate.position(), from.atRow(0)) < 0;
  }

  private @Nullable Candidate entry(IndexCursor at) {
    sort.meter().countEntry();
    return mayMatch.test(at.number()) ? items.numbered(at.number()) : null;
  }

  private final class Run implements Candidates {
    private final List<Term> shared;
    private final IndexCursor entries;

    Run(List<Term> shared) {
      this.shared = shared;
      entries = index.open(items.reader, index.positions().before(shared));
    }

    @Override
    public @Nullable Candidate next() {
      Candidate found = null;
      while (found == null
          && entries.next()
          && entries.terms().subList(0, shared.size()).equals(shared)) {
        found = entry(entries);
      }
      return found;
    }

    @Override
    public void close() {
      entries.close();
    }
  }
}
