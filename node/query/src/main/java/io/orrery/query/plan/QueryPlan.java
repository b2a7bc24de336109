package io.orrery.query.plan;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.collect.Lists;
import io.orrery.model.OrreryException;
import io.orrery.query.eval.Block;
import io.orrery.query.eval.Compiler;
import io.orrery.query.eval.Frame;
import io.orrery.query.function.Aggregate;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Select;
import io.orrery.query.value.Num;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One stage of a query. Most have one, which reads items. If a query needs every row of another
 * before it can go on, that other is its input, and it reads those rows as if they were items.
 */
public final class QueryPlan {
  private static final Expr INPUT = new Expr.Name("_input");
  private static final long MAX_COUNT = 0xFFFF_FFFFL;

  private final Select written;
  private final Select select;
  private final Compiler compiler;
  private final Block block;
  private final FilterAnalysis analysis;
  private final Filter filter;
  private final Ordering ordering;
  private final boolean distinctInput;
  private final long offset;
  private final long limit;
  private @Nullable QueryPlan input;

  public QueryPlan(Select written, Compiler compiler) {
    this.written = written;
    this.compiler = compiler;
    checkClauses(written);
    distinctInput = written.distinct() && !distinctFitsOneStage(written);
    if (distinctInput) {
      input = new QueryPlan(written.withDistinct(false).withWindow(Select.Window.ALL), compiler);
      List<Select.Source> from = List.of(new Select.Source("row", INPUT, false));
      select =
          new Select(
              false,
              Select.Projection.value(new Expr.Name("row")),
              from,
              null,
              List.of(),
              List.of(),
              false,
              written.window());
    } else {
      select = detachInput(written).withDistinct(written.distinct() && !selectsStoredItem(written));
    }
    block = compiler.query(select);
    analysis = new FilterAnalysis(compiler, select);
    filter = analysis.filter();
    Ordering asked = Ordering.of(select, analysis, compiler);
    ordering = block.isGrouped() ? Ordering.NONE : asked;
    offset = count("OFFSET", select.window().offset(), 0);
    limit =
        Math.min(
            count("TOP", select.window().top(), Long.MAX_VALUE),
            count("LIMIT", select.window().limit(), Long.MAX_VALUE));
  }

  public @Nullable QueryPlan input() {
    return input;
  }

  /** Whether the input's rows must be made distinct before they are read. */
  public boolean distinctInput() {
    return distinctInput;
  }

  /** The stage that reads the container. */
  public QueryPlan innermost() {
    return input == null ? this : input.innermost();
  }

  /** Whether a subquery in FROM needs to see every item. */
  public boolean hasWholeSubquery() {
    return input != null && (!distinctInput || input.hasWholeSubquery());
  }

  /** False for a query such as SELECT 1, which runs once. */
  public boolean readsItems() {
    return readsItems(select);
  }

  public boolean needsMerge() {
    return innermost().readsItems()
        && (input != null || isGrouped() || !ordering.isEmpty() || isWindowed());
  }

  /** DISTINCT counts, as a grouping by the whole row. */
  public boolean isGrouped() {
    return block.isGrouped() || select.distinct();
  }

  public boolean isWindowed() {
    return limit != Long.MAX_VALUE;
  }

  public Block block() {
    return block;
  }

  public Frame newFrame(Runnable checkCancelled) {
    return compiler.newFrame(checkCancelled);
  }

  public Filter filter() {
    return filter;
  }

  public Ordering ordering() {
    return ordering;
  }

  public long offset() {
    return offset;
  }

  public long limit() {
    return limit;
  }

  /** Whether its answer depends only on how many items pass WHERE. */
  public boolean countsItems() {
    return block.onlyCounts() && hasOneRowPerItem();
  }

  /** The path that it reads, if it reads nothing else of an item. An index can then stand in. */
  public @Nullable ItemPath onlyPath() {
    Set<ItemPath> paths = new HashSet<>();
    if (!hasOneRowPerItem() || (!block.isGrouped() && !ordering.isEmpty())) {
      return null;
    }
    Stream.concat(
            Stream.of(select.row(), select.where()).filter(Objects::nonNull),
            select.groupBy().stream())
        .forEach(expression -> collectPaths(expression, paths));
    return paths.size() == 1 && paths.iterator().next().isPlain() ? paths.iterator().next() : null;
  }

  /** Whether only the least and greatest values at {@link #onlyPath} matter. */
  public boolean needsOnlyExtremes() {
    return block.isGrouped()
        && !block.hasKeys()
        && !select
            .row()
            .contains(
                part ->
                    Aggregate.of(part) != null
                        && !((part.calls("MIN") || part.calls("MAX"))
                            && analysis.path(part.operands().get(0)) != null));
  }

  Select written() {
    return written;
  }

  static boolean startsFromWholeItem(Select select) {
    return !select.from().isEmpty()
        && select.from().get(0).of() instanceof Expr.Name
        && !select.from().get(0).each();
  }

  private boolean hasOneRowPerItem() {
    return select.from().size() == 1 && startsFromWholeItem(select);
  }

  private void collectPaths(Expr expression, Set<ItemPath> paths) {
    ItemPath path = expression instanceof Expr.Subquery ? ItemPath.ROOT : analysis.path(expression);
    if (path != null) {
      paths.add(path);
    } else {
      expression.operands().forEach(operand -> collectPaths(operand, paths));
    }
  }

  /** Finds the outermost subquery that needs every item, and makes it the input. */
  private Select detachInput(Select outer) {
    Select inner = outer.from().isEmpty() ? null : outer.from().get(0).subquery();
    if (inner == null || !readsItems(inner)) {
      return outer;
    }
    Compiler.checkSubquery(inner);
    Expr replacement = INPUT;
    if (inner.distinct() || Aggregate.groups(inner)) {
      input = new QueryPlan(inner, compiler);
    } else {
      replacement = new Expr.Subquery(Expr.Use.PLAIN, detachInput(inner));
    }
    List<Select.Source> from = new ArrayList<>(outer.from());
    from.set(0, new Select.Source(from.get(0).alias(), replacement, from.get(0).each()));
    return outer.withFrom(from);
  }

  private long count(String clause, @Nullable Expr count, long otherwise) {
    if (count == null) {
      return otherwise;
    }
    if (compiler.constant(count) instanceof Num number
        && number.isInteger()
        && number.whole() >= 0
        && number.whole() <= MAX_COUNT) {
      return number.whole();
    }
    throw badRequest(
        "The count of " + clause + " must be a whole number from 0 to " + MAX_COUNT + ".");
  }

  private static boolean readsItems(Select select) {
    if (select.from().isEmpty()) {
      return false;
    }
    Select inner = select.from().get(0).subquery();
    return inner != null ? readsItems(inner) : Compiler.rootName(select.from().get(0).of()) != null;
  }

  /** Items differ in their _rid. */
  private static boolean selectsStoredItem(Select select) {
    return select.from().size() == 1
        && startsFromWholeItem(select)
        && select.groupBy().isEmpty()
        && select.row().equals(new Expr.Name(select.from().get(0).alias()));
  }

  /** It does if equal rows have equal sort keys. */
  private static boolean distinctFitsOneStage(Select select) {
    List<Expr> columns = Lists.transform(select.projection().columns(), Select.Column::value);
    return !Aggregate.groups(select)
        && (selectsStoredItem(select)
            || columns.containsAll(Lists.transform(select.orderBy(), Select.SortKey::value)));
  }

  private static void checkClauses(Select select) {
    if (select.ranked()) {
      throw OrreryException.unsupported("ORDER BY RANK, or full-text and hybrid search");
    }
    if (!select.groupBy().isEmpty() && !select.orderBy().isEmpty()) {
      throw badRequest("ORDER BY is not supported together with GROUP BY.");
    }
    if (select.window().top() != null && select.window().limit() != null) {
      throw badRequest("A query cannot have both TOP and OFFSET LIMIT.");
    }
  }
}
