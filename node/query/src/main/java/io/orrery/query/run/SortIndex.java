package io.orrery.query.run;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.query.index.CompositeIndex;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.index.PartitionReader.Direction;
import io.orrery.query.index.PartitionReader.IndexCursor;
import io.orrery.query.index.Positions;
import io.orrery.query.index.Term;
import io.orrery.query.index.TermRange;
import io.orrery.query.plan.CompositeMatch;
import io.orrery.query.plan.Filter;
import io.orrery.query.plan.Ordering;
import io.orrery.query.plan.Terms;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index that yields items in the order of a sort. One over a single path has one part.
 *
 * @param fixed the terms of the parts before the sort keys, which the filter settles
 * @param tiesInOrder whether equal keys come in the direction that the sort needs
 */
record SortIndex(
    CompositeIndex index,
    TermRange range,
    List<Term> fixed,
    Direction direction,
    boolean tiesInOrder) {
  /** The index that the filter narrows most, or null if none gives the order. */
  static @Nullable SortIndex choose(PartitionReader reader, Ordering ordering, Filter filter) {
    List<CompositeIndex.Part> forward = ordering.asParts(false);
    SortIndex best = null;
    if (forward.size() == 1 && reader.covers(forward.get(0).path())) {
      Direction direction = ordering.descends() ? Direction.DESCENDING : Direction.ASCENDING;
      CompositeIndex single =
          new CompositeIndex(List.of(new CompositeIndex.Part(forward.get(0).path(), false)));
      best =
          new SortIndex(single, filter.rangeAt(forward.get(0).path()), List.of(), direction, true);
    }
    for (CompositeIndex index :
        forward.isEmpty() ? List.<CompositeIndex>of() : reader.composites()) {
      CompositeMatch match = CompositeMatch.of(index, filter);
      int leading = index.parts().size() - forward.size();
      if (leading < 0
          || leading > match.equal().size()
          || (best != null && leading <= best.fixed.size())) {
        continue;
      }
      List<CompositeIndex.Part> tail = index.parts().subList(leading, index.parts().size());
      List<Term> fixed = match.equal().subList(0, leading);
      if (tail.equals(forward)) {
        Direction direction =
            ordering.descends() ? Direction.ASCENDING_WITH_TIES_DESCENDING : Direction.ASCENDING;
        best = new SortIndex(index, match.range(), fixed, direction, true);
      } else if (tail.equals(ordering.asParts(true))) {
        best =
            new SortIndex(index, match.range(), fixed, Direction.DESCENDING, ordering.descends());
      }
    }
    return best;
  }

  /** Whether its range already does what another index could do for this part of the filter. */
  boolean narrows(Filter conjunct, Filter filter) {
    return conjunct instanceof Filter.Unknown || CompositeMatch.of(index, filter).settles(conjunct);
  }

  String name() {
    return isSingle() ? index.parts().get(0).path() + "/?" : index.toString();
  }

  Positions positions() {
    return new Positions(
        Lists.transform(index.parts(), CompositeIndex.Part::descending), direction);
  }

  IndexCursor open(PartitionReader reader, ByteString after) {
    return isSingle()
        ? reader.terms(index.parts().get(0).path(), range, direction, after)
        : reader.composite(index, range, direction, after);
  }

  /** The leading terms shared by entries that the index leaves unsorted. Usually there are none. */
  List<Term> unsortedRun(List<Term> terms) {
    for (int i = fixed.size(); i < terms.size(); i++) {
      if (Terms.isCut(terms.get(i))) {
        return terms.subList(0, i + 1);
      }
    }
    return tiesInOrder ? List.of() : terms;
  }

  private boolean isSingle() {
    return index.parts().size() == 1;
  }
}
