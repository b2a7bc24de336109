package io.orrery.query.index;

import java.util.List;
import java.util.stream.Collectors;

/** An index over several paths. Read ascending, it gives the order of its parts. */
public record CompositeIndex(List<Part> parts) {
  public record Part(IndexPath path, boolean descending) {}

  public CompositeIndex {
    parts = List.copyOf(parts);
  }

  /** The entries whose first parts equal these terms, and whose next part, if any, is in range. */
  public TermRange range(List<Term> equal, TermRange next) {
    int count = equal.size();
    TermRange range =
        count < parts.size() && parts.get(count).descending() ? next.inverted() : next;
    for (int i = count - 1; i >= 0; i--) {
      Term term = equal.get(i);
      range =
          range.behind(
              parts.get(i).descending() ? Term.invert(term.bytes) : term.bytes, term.exact());
    }
    return range;
  }

  @Override
  public String toString() {
    return parts.stream()
        .map(part -> part.path() + (part.descending() ? " DESC" : " ASC"))
        .collect(Collectors.joining(", "));
  }

  long id() {
    long id = 0;
    for (Part part : parts) {
      id = IndexPath.mix(id + part.path().id() + (part.descending() ? 1 : 0));
    }
    return id;
  }
}
