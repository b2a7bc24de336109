package io.orrery.query.plan;

import static io.orrery.model.OrreryException.badRequest;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.orrery.query.KeyRange;
import io.orrery.query.QueryTarget;
import io.orrery.query.function.Aggregate;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Select;
import io.orrery.query.syntax.SqlText;
import io.orrery.query.value.Num;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The plan that tells an SDK what to ask of each partition, and how to merge the answers. */
public final class SdkPlan {
  private final QueryPlan plan;
  private final Select select;
  private final List<KeyRange> keyRanges;
  private final QueryTarget target;
  private final ObjectNode info = JsonNodeFactory.instance.objectNode();
  private final Set<String> features = new TreeSet<>();

  public SdkPlan(QueryPlan plan, List<KeyRange> keyRanges, QueryTarget target) {
    this.plan = plan;
    this.select = plan.written();
    this.keyRanges = keyRanges;
    this.target = target;
  }

  /** Whether an SDK that sent this query will combine equal groups or rows from several pages. */
  public static boolean mergesParts(QueryPlan plan) {
    return plan.readsItems()
        && plan.input() == null
        && plan.isGrouped()
        && !plan.isWindowed()
        && plan.ordering().isEmpty()
        && (!plan.block().isGrouped() || Rewrites.isGroupedRewrite(plan.written()));
  }

  public String toJson(@Nullable String supportedFeatures) {
    info.put("distinctType", "None").putNull("top").putNull("offset").putNull("limit");
    Stream.of("orderBy", "orderByExpressions", "groupByExpressions", "groupByAliases", "aggregates")
        .forEach(info::putArray);
    info.putObject("groupByAliasToAggregateType");
    info.put("hasSelectValue", select.projection().form() == Select.Form.VALUE)
        .put("hasNonStreamingOrderBy", false)
        .putNull("dCountInfo");
    Select rewritten =
        !plan.needsMerge()
            ? select
            : plan.hasWholeSubquery() ? describeCountOfDistinct() : describeStages();
    info.put("rewrittenQuery", rewrittenText(rewritten));
    if (supportedFeatures != null) {
      Splitter.on(',').trimResults().split(supportedFeatures).forEach(features::remove);
      if (!features.isEmpty()) {
        throw badRequest(
            "The query needs features that this SDK does not have: "
                + String.join(", ", features)
                + ".");
      }
    }
    ObjectNode json = info.objectNode().put("partitionedQueryExecutionInfoVersion", 2);
    json.set("queryInfo", info);
    describeRanges(json.putArray("queryRanges"));
    return json.toString();
  }

  private String rewrittenText(Select rewritten) {
    return rewritten.equals(select) && info.get("limit").isNull() ? "" : SqlText.of(rewritten);
  }

  private void describeRanges(ArrayNode ranges) {
    // With nothing to read, one partition still answers, so that a count is zero.
    for (KeyRange range : keyRanges.isEmpty() ? List.of(new KeyRange("", "")) : keyRanges) {
      boolean point = keyRanges.isEmpty() || Pruning.isWholeKey(range, target);
      ranges
          .addObject()
          .put("min", range.min())
          .put("max", point ? range.min() : range.max())
          .put("isMinInclusive", true)
          .put("isMaxInclusive", point);
    }
  }

  private Select describeStages() {
    QueryPlan first = plan.innermost();
    boolean grouped = first.block().isGrouped();
    boolean sorted = !first.ordering().isEmpty();
    boolean distinct = plan.distinctInput() || (first.isGrouped() && !grouped);
    if (distinct) {
      describeDistinct(sorted && projectsLeadingSortKeys());
    }
    Select rewritten = select;
    if (grouped) {
      describeGroups();
      rewritten = Rewrites.grouped(select);
    } else if (sorted) {
      features.add(select.orderBy().size() > 1 ? "MultipleOrderBy" : "OrderBy");
      first
          .ordering()
          .keys()
          .forEach(
              key ->
                  info.withArrayProperty("orderBy")
                      .add(key.descending() ? "Descending" : "Ascending"));
      select
          .orderBy()
          .forEach(
              key -> info.withArrayProperty("orderByExpressions").add(SqlText.of(key.value())));
      rewritten = Rewrites.sorted(select).withDistinct(false);
    }
    if (!grouped
        && !sorted
        && select.window().limit() != null
        && Pruning.isOneKey(keyRanges, target)
        && !distinct) {
      return select;
    }
    Select.Window window = describeWindow();
    // Rows that the SDK will merge into one must not count towards a partition's limit.
    return rewritten.withWindow(grouped || (distinct && sorted) ? Select.Window.ALL : window);
  }

  /** Returns the window that each partition may apply. */
  private Select.Window describeWindow() {
    long limit = Math.min(plan.limit(), Integer.MAX_VALUE);
    if (select.window().top() != null) {
      features.add("Top");
      info.put("top", limit);
    }
    if (select.window().limit() == null) {
      return select.window();
    }
    features.add("OffsetAndLimit");
    long offset = Math.min(plan.offset(), Integer.MAX_VALUE);
    info.put("offset", offset).put("limit", limit);
    return new Select.Window(
        null, new Expr.Literal(Num.of(0)), new Expr.Literal(Num.of(offset + limit)));
  }

  private void describeDistinct(boolean adjacent) {
    features.add("Distinct");
    info.put("distinctType", adjacent ? "Ordered" : "Unordered");
  }

  /** If so, equal rows come together. */
  private boolean projectsLeadingSortKeys() {
    Set<Expr> columns =
        Set.copyOf(Lists.transform(select.projection().columns(), Select.Column::value));
    return columns.equals(
        select.orderBy().stream()
            .limit(columns.size())
            .map(Select.SortKey::value)
            .collect(Collectors.toSet()));
  }

  private void describeGroups() {
    select
        .groupBy()
        .forEach(key -> info.withArrayProperty("groupByExpressions").add(SqlText.of(key)));
    if (!select.groupBy().isEmpty()) {
      features.add("GroupBy");
    }
    boolean value = select.projection().form() == Select.Form.VALUE;
    for (Select.Column column : select.projection().columns()) {
      Aggregate aggregate = Aggregate.of(column.value());
      if (aggregate != null) {
        features.add(value || !select.groupBy().isEmpty() ? "Aggregate" : "NonValueAggregate");
        features.add(
            switch (aggregate) {
              case COUNTIF -> "CountIf";
              case MAKELIST, MAKESET -> "ListAndSetAggregate";
              default -> "Aggregate";
            });
      }
      if (!value) {
        info.withArrayProperty("groupByAliases").add(column.name());
        info.withObjectProperty("groupByAliasToAggregateType")
            .put(column.name(), aggregate == null ? null : aggregate.planName());
      } else if (aggregate != null) {
        info.withArrayProperty("aggregates").add(aggregate.planName());
      }
    }
  }

  /** The one subquery over all items that SDKs can merge. Any other is sent as it is. */
  private Select describeCountOfDistinct() {
    Select inner = select.from().get(0).subquery();
    List<Select.Column> columns = select.projection().columns();
    if (inner == null
        || !inner.distinct()
        || Aggregate.groups(inner)
        || requireNonNull(plan.input()).input() != null
        || !plan.countsItems()
        || select.where() != null
        || plan.isWindowed()
        || columns.size() != 1
        || !columns.get(0).value().calls("COUNT")) {
      return select;
    }
    features.add("DCount");
    describeDistinct(false);
    info.putObject("dCountInfo").put("dCountAlias", columns.get(0).name());
    return inner;
  }
}
