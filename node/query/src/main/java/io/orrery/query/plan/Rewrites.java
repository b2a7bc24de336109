package io.orrery.query.plan;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.collect.Lists;
import io.orrery.query.function.Aggregate;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Operator;
import io.orrery.query.syntax.Select;
import io.orrery.query.syntax.Select.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The forms of a query whose results the SDKs know how to merge. */
final class Rewrites {
  static final String PAYLOAD = "payload";

  /** The SDKs replace this with the filter that resumes a sort. */
  private static final Expr PLACEHOLDER =
      new Expr.Name("({documentdb-formattableorderbyquery-filter})");

  private static final Expr ITEM = Expr.text("item");

  private Rewrites() {}

  static Select sorted(Select select) {
    List<Expr> conditions = new ArrayList<>();
    if (select.where() != null) {
      conditions.add(select.where());
    }
    conditions.add(PLACEHOLDER);
    if (select.projection().form() == Select.Form.VALUE) {
      conditions.add(Expr.call("IS_DEFINED", select.row()));
    }
    Expr rid =
        Expr.of(Operator.MEMBER, new Expr.Name(select.from().get(0).alias()), Expr.text("_rid"));
    return select
        .withWhere(new Expr.Operation(Operator.AND, conditions))
        .withProjection(
            columns(
                new Column("_rid", rid),
                new Column(
                    "orderByItems",
                    items(Lists.transform(select.orderBy(), Select.SortKey::value))),
                new Column(PAYLOAD, select.row())));
  }

  static Select grouped(Select select) {
    boolean value = select.projection().form() == Select.Form.VALUE;
    List<Column> partials =
        select.projection().columns().stream()
            .map(column -> new Column(column.name(), partial(column.value())))
            .toList();
    Expr payload =
        select.withProjection(new Select.Projection(select.projection().form(), partials)).row();
    if (value && Aggregate.of(select.row()) != null) {
      payload = Expr.of(Operator.ARRAY, payload);
    }
    Select.Projection projection =
        !select.groupBy().isEmpty()
            ? columns(
                new Column("groupByItems", items(select.groupBy())), new Column(PAYLOAD, payload))
            : value ? Select.Projection.value(payload) : columns(new Column(PAYLOAD, payload));
    return new Select(
        false,
        projection,
        select.from(),
        select.where(),
        select.groupBy(),
        List.of(),
        false,
        Select.Window.ALL);
  }

  /** Whether it is what {@link #grouped} makes, or the .NET SDK's equivalent. */
  static boolean isGroupedRewrite(Select select) {
    return select.projection().columns().stream()
            .anyMatch(column -> column.name().equals(PAYLOAD) || column.value().is(Operator.ARRAY))
        && select
            .row()
            .contains(part -> part.is(Operator.OBJECT) && part.operands().indexOf(ITEM) == 0);
  }

  private static Expr partial(Expr column) {
    Aggregate aggregate = Aggregate.of(column);
    if (aggregate == null) {
      if (Aggregate.occursIn(column)) {
        throw badRequest("Compositions of aggregates and other expressions are not allowed.");
      }
      return column;
    }
    Expr input = column.operands().get(0);
    return switch (aggregate) {
      case AVG -> Expr.of(Operator.OBJECT, ITEM, withCount("sum", Expr.call("SUM", input)));
      case MIN, MAX ->
          Expr.of(
              Operator.OBJECT,
              ITEM,
              column,
              Expr.text("item2"),
              withCount(aggregate.name().toLowerCase(Locale.ROOT), column));
      default -> Expr.of(Operator.OBJECT, ITEM, column);
    };
  }

  private static Expr withCount(String name, Expr call) {
    return Expr.of(
        Operator.OBJECT,
        Expr.text(name),
        call,
        Expr.text("count"),
        new Expr.Call("COUNT", call.operands()));
  }

  private static Expr items(List<Expr> values) {
    return new Expr.Operation(
        Operator.ARRAY,
        values.stream().map(value -> Expr.of(Operator.OBJECT, ITEM, value)).toList());
  }

  private static Select.Projection columns(Column... columns) {
    return new Select.Projection(Select.Form.COLUMNS, List.of(columns));
  }
}
