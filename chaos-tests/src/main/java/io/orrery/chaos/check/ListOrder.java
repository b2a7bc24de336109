package io.orrery.chaos.check;

import io.orrery.chaos.check.Lists.Read;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All reads of a list agree on one order, in which each element appears once and after those
 * acknowledged before it was sent. Every level promises this.
 */
public final class ListOrder implements Checker {
  private static final String NAME = "list order";

  @Override
  public Finding check(History history) {
    Lists lists = new Lists(history);
    for (Read read : lists.reads()) {
      Read longest = lists.longest(read.key());
      List<?> elements = read.elements();
      if (longest != null && !longest.elements().subList(0, elements.size()).equals(elements)) {
        String why =
            "Two reads of %s disagree, for neither of %s and %s begins with the other."
                .formatted(read.key(), Op.show(elements), Op.show(longest.elements()));
        return Finding.invalid(NAME, why, read.op(), longest.op());
      }
      Finding violation = read.equals(longest) ? checkElements(read, lists) : null;
      if (violation != null) {
        return violation;
      }
    }
    return Finding.validIfAny(NAME, lists.reads().size(), "reads of lists");
  }

  private static @Nullable Finding checkElements(Read read, Lists lists) {
    Set<Object> seen = new HashSet<>();
    Op latest = null;
    for (Object element : read.elements()) {
      Op append = lists.appendOf(read.key(), element);
      String holds = "List " + read.key() + " holds " + Op.show(element);
      if (append == null || !append.possible()) {
        return Finding.invalid(NAME, holds + ", which was never appended.", read.op(), append);
      }
      if (!seen.add(element)) {
        return Finding.invalid(NAME, holds + " twice.", read.op(), append);
      }
      if (latest != null && append.settled() < latest.start()) {
        String why = holds + " after an element that was sent once it had been acknowledged.";
        return Finding.invalid(NAME, why, read.op(), append, latest);
      }
      if (latest == null || append.start() > latest.start()) {
        latest = append;
      }
    }
    return null;
  }
}
