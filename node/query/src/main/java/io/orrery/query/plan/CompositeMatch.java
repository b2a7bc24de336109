package io.orrery.query.plan;

import io.orrery.query.index.CompositeIndex;
import io.orrery.query.index.Term;
import io.orrery.query.index.TermRange;
import java.util.ArrayList;
import java.util.List;

/**
 * How far a filter narrows a composite index: by equality on its leading parts, then by a range.
 *
 * @param next the range of the part after those, which may be every term
 */
public record CompositeMatch(CompositeIndex index, List<Term> equal, TermRange next) {
  public static CompositeMatch of(CompositeIndex index, Filter filter) {
    List<Term> equal = new ArrayList<>();
    for (CompositeIndex.Part part : index.parts()) {
      Term term = filter.equalTerm(part.path());
      if (term == null) {
        return new CompositeMatch(index, equal, filter.rangeAt(part.path()));
      }
      equal.add(term);
    }
    return new CompositeMatch(index, equal, TermRange.ALL);
  }

  /** Equalities alone are served as well by intersecting the indexes of their paths. */
  public boolean isWorthwhile() {
    return !equal.isEmpty() && !next.equals(TermRange.ALL);
  }

  public TermRange range() {
    return index.range(equal, next);
  }

  /** Whether {@link #range} holds only items that pass this part of the filter. */
  public boolean settles(Filter conjunct) {
    return conjunct instanceof Filter.InRange leaf
        && leaf.range().exact()
        && index.parts().stream()
            .limit(equal.size() + 1L)
            .anyMatch(part -> part.path().equals(leaf.path()));
  }
}
