package io.orrery.query.plan;

import com.google.common.collect.Lists;
import io.orrery.query.index.GeoBox;
import io.orrery.query.index.IndexPath;
import io.orrery.query.index.Term;
import io.orrery.query.index.TermRange;
import io.orrery.query.value.Value;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that must hold of an item for it to give any row, in the terms of indexes. */
public sealed interface Filter {
  /** A condition that no index can test. */
  record Unknown() implements Filter {}

  /**
   * The item has a term in a range at a path.
   *
   * @param low no term of the range is less, and none is greater than {@code high}
   * @param equal the one value that is wanted, if there is just one
   */
  record InRange(IndexPath path, TermRange range, Term low, Term high, @Nullable Value equal)
      implements Filter {}

  /** The item has a shape at a path that touches a box. */
  record Near(IndexPath path, GeoBox box) implements Filter {}

  /** Always true if it has no parts. */
  record All(List<Filter> parts) implements Filter {}

  /** Never true if it has no parts. */
  record Any(List<Filter> parts) implements Filter {}

  default List<Filter> conjuncts() {
    return this instanceof All all ? all.parts() : List.of(this);
  }

  /** The one value that the filter allows at a path, or null. */
  default @Nullable Term equalTerm(IndexPath path) {
    for (Filter part : conjuncts()) {
      if (part instanceof InRange leaf && leaf.path().equals(path) && leaf.equal() != null) {
        return leaf.low();
      }
    }
    return null;
  }

  /** A range that takes in all that the filter allows at a path outside arrays. */
  default TermRange rangeAt(IndexPath path) {
    TermRange range = TermRange.ALL;
    for (Filter part : conjuncts()) {
      if (part instanceof InRange leaf && leaf.path().equals(path)) {
        range = range.intersect(leaf.range());
      } else if (part instanceof Any any && !any.parts().isEmpty() && any.concernsOnly(path)) {
        List<InRange> leaves = Lists.transform(any.parts(), leaf -> (InRange) leaf);
        range =
            range
                .intersect(
                    TermRange.from(Collections.min(Lists.transform(leaves, InRange::low)), true))
                .intersect(
                    TermRange.upTo(Collections.max(Lists.transform(leaves, InRange::high)), true));
      }
    }
    return range;
  }

  /** Whether it is a range at this path, or a choice of such ranges. */
  default boolean concernsOnly(IndexPath path) {
    return (this instanceof Any any ? any.parts() : List.of(this))
        .stream().allMatch(part -> part instanceof InRange leaf && leaf.path().equals(path));
  }
}
