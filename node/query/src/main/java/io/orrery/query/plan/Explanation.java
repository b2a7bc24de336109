package io.orrery.query.plan;

import com.google.common.collect.Lists;
import io.orrery.query.KeyRange;
import io.orrery.query.index.CompositeIndex;
import io.orrery.query.index.IndexPolicy;
import io.orrery.query.syntax.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Describes a plan for people. */
public final class Explanation {
  private static final int MOST_PARTS = 8;

  private Explanation() {}

  public static String of(QueryPlan plan, List<KeyRange> keyRanges, IndexPolicy policy) {
    QueryPlan first = plan.innermost();
    first.ordering().checkIndexed(policy);
    List<String> lines = new ArrayList<>();
    lines.add(
        "Partitions: "
            + (keyRanges.isEmpty()
                ? "none"
                : keyRanges.contains(KeyRange.ALL)
                    ? "all"
                    : "those of " + keyRanges.size() + " key(s)"));
    if (!keyRanges.isEmpty()) {
      String indexes = indexes(first.filter(), policy);
      lines.add("Find: " + (indexes.isEmpty() ? "every item" : "by index, " + indexes));
      policy.composites().stream()
          .filter(index -> CompositeMatch.of(index, first.filter()).isWorthwhile())
          .forEach(index -> lines.add("Composite index: " + index));
    }
    if (first.written().where() != null) {
      lines.add("Filter: " + SqlText.of(first.written().where()));
    }
    stages(plan, lines);
    return String.join("\n", lines);
  }

  private static void stages(QueryPlan plan, List<String> lines) {
    QueryPlan input = plan.input();
    if (input != null) {
      stages(input, lines);
      lines.add(
          plan.distinctInput() ? "Collect: the distinct rows" : "Collect: the subquery's rows");
    }
    if (plan.isGrouped()) {
      lines.add(
          !plan.block().isGrouped()
              ? "Group: by the whole row"
              : !plan.block().hasKeys()
                  ? "Aggregate: into one row"
                  : "Group: by "
                      + String.join(", ", Lists.transform(plan.written().groupBy(), SqlText::of)));
    }
    if (!plan.ordering().isEmpty()) {
      List<CompositeIndex.Part> parts = plan.ordering().asParts(false);
      lines.add(
          parts.isEmpty() || input != null || plan.isGrouped()
              ? "Sort: in memory, keeping one page"
              : "Sort: by index, " + new CompositeIndex(parts));
    }
    if (plan.isWindowed()) {
      lines.add("Window: skip " + plan.offset() + ", take " + plan.limit());
    }
  }

  /** Empty if no index narrows the filter. */
  private static String indexes(Filter filter, IndexPolicy policy) {
    if (filter instanceof Filter.InRange leaf) {
      return !policy.includes(leaf.path())
          ? ""
          : leaf.path() + (leaf.equal() == null ? " in a range" : " equal to a value");
    }
    if (filter instanceof Filter.Near near) {
      return policy.includesSpatially(near.path()) ? near.path() + " in an area" : "";
    }
    if (filter instanceof Filter.Any any) {
      List<String> parts = Lists.transform(any.parts(), part -> indexes(part, policy));
      return parts.contains("") ? "" : combine("union", parts);
    }
    return filter instanceof Filter.All all
        ? combine(
            "intersection",
            all.parts().stream()
                .map(part -> indexes(part, policy))
                .filter(part -> !part.isEmpty())
                .toList())
        : "";
  }

  private static String combine(String how, List<String> parts) {
    if (parts.size() <= 1) {
      return String.join("", parts);
    }
    return how
        + " of "
        + parts.size()
        + " ("
        + parts.stream().distinct().limit(MOST_PARTS).collect(Collectors.joining("; "))
        + ")";
  }
}
