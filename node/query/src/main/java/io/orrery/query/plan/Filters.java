package io.orrery.query.plan;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.index.IndexPath;
import io.orrery.query.index.Term;
import io.orrery.query.index.TermRange;
import io.orrery.query.syntax.Operator;
import io.orrery.query.value.Atom;
import io.orrery.query.value.Num;
import io.orrery.query.value.Type;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes filters, in their simplest form. */
final class Filters {
  static final Filter ALWAYS = new Filter.All(List.of());
  static final Filter NEVER = new Filter.Any(List.of());
  static final Filter UNKNOWN = new Filter.Unknown();

  private Filters() {}

  static Filter all(List<Filter> filters) {
    List<Filter> parts = new ArrayList<>();
    Map<IndexPath, Integer> rangeIndexes = new HashMap<>();
    for (Filter part : filters.stream().flatMap(filter -> filter.conjuncts().stream()).toList()) {
      Integer earlier =
          part instanceof Filter.InRange leaf && !leaf.path().passesThroughArray()
              ? rangeIndexes.putIfAbsent(leaf.path(), parts.size())
              : null;
      if (earlier == null) {
        parts.add(part);
        continue;
      }
      Filter.InRange both = intersect((Filter.InRange) parts.get(earlier), (Filter.InRange) part);
      if (both.range().isEmpty()) {
        return NEVER;
      }
      parts.set(earlier, both);
    }
    return parts.contains(NEVER) ? NEVER : parts.size() == 1 ? parts.get(0) : new Filter.All(parts);
  }

  static Filter any(List<Filter> filters) {
    List<Filter> parts =
        filters.stream()
            .flatMap(
                filter ->
                    filter instanceof Filter.Any any ? any.parts().stream() : Stream.of(filter))
            .toList();
    return parts.contains(ALWAYS)
        ? ALWAYS
        : parts.size() == 1 ? parts.get(0) : new Filter.Any(parts);
  }

  /** The filter is necessary but not enough. */
  static Filter loosely(Filter filter) {
    return all(List.of(filter, UNKNOWN));
  }

  static Filter equal(ItemPath path, Value value) {
    Term term = Terms.of(value);
    return leaf(path, TermRange.equalTo(term), term, term, value);
  }

  static Filter missing(ItemPath path) {
    return path.isPlain() ? equal(path, UNDEFINED) : UNKNOWN;
  }

  static Filter defined(ItemPath path) {
    return leaf(path, TermRange.DEFINED, Term.NULL, Term.OBJECT, null);
  }

  static Filter ofType(ItemPath path, Type type) {
    Term.Type same = Term.Type.valueOf(type.name());
    return type == Type.NULL
        ? equal(path, Atom.NULL)
        : leaf(path, TermRange.ofType(same), Terms.least(same), Terms.ceiling(same), null);
  }

  static Filter prefix(ItemPath path, String prefix) {
    return leaf(path, TermRange.prefix(prefix), Term.of(prefix), Term.ARRAY, null);
  }

  static Filter compare(ItemPath path, Operator operator, Value value) {
    if (!value.isDefined() || (operator != Operator.EQUAL && !value.type().isPrimitive())) {
      return NEVER;
    }
    if (value instanceof Num number && !Double.isFinite(number.value())) {
      return UNKNOWN;
    }
    Term term = Terms.of(value);
    return switch (operator) {
      case GREATER, AT_LEAST ->
          leaf(
              path,
              TermRange.above(term, operator == Operator.AT_LEAST),
              term,
              Terms.ceiling(term.type()),
              null);
      case LESS, AT_MOST ->
          leaf(
              path,
              TermRange.below(term, operator == Operator.AT_MOST),
              Terms.least(term.type()),
              term,
              null);
      default -> equal(path, value);
    };
  }

  private static Filter leaf(
      ItemPath path, TermRange range, Term low, Term high, @Nullable Value equal) {
    Filter leaf = new Filter.InRange(path.indexPath(), range, low, high, equal);
    return path.steps().stream().anyMatch(Num.class::isInstance) ? loosely(leaf) : leaf;
  }

  private static Filter.InRange intersect(Filter.InRange one, Filter.InRange other) {
    Filter.InRange narrower = one.equal() != null ? one : other;
    return new Filter.InRange(
        one.path(),
        one.range().intersect(other.range()),
        narrower.low(),
        narrower.high(),
        narrower.equal());
  }
}
