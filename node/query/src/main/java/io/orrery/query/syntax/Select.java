package io.orrery.query.syntax;

import static io.orrery.model.OrreryException.badRequest;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query or subquery.
 *
 * @param ranked whether the order is that of ORDER BY RANK
 */
public record Select(
    boolean distinct,
    Projection projection,
    List<Source> from,
    @Nullable Expr where,
    List<Expr> groupBy,
    List<SortKey> orderBy,
    boolean ranked,
    Window window) {

  public enum Form {
    STAR,
    VALUE,
    COLUMNS
  }

  /** STAR has no columns, and VALUE one whose name means nothing. */
  public record Projection(Form form, List<Column> columns) {
    public static Projection value(Expr expression) {
      return new Projection(Form.VALUE, List.of(new Column("", expression)));
    }
  }

  public record Column(String name, Expr value) {}

  /** With {@code each}, the alias ranges over the elements of an array. */
  public record Source(String alias, Expr of, boolean each) {
    public @Nullable Select subquery() {
      return of instanceof Expr.Subquery inner && inner.use() == Expr.Use.PLAIN
          ? inner.select()
          : null;
    }
  }

  public record SortKey(Expr value, boolean descending) {}

  public record Window(@Nullable Expr top, @Nullable Expr offset, @Nullable Expr limit) {
    public static final Window ALL = new Window(null, null, null);
  }

  /** The whole of a result row as one expression. */
  public Expr row() {
    return switch (projection.form()) {
      case STAR -> {
        if (from.size() != 1) {
          throw badRequest("'SELECT *' needs a FROM clause with exactly one source.");
        }
        yield new Expr.Name(from.get(0).alias());
      }
      case VALUE -> projection.columns().get(0).value();
      case COLUMNS ->
          new Expr.Operation(
              Operator.OBJECT,
              projection.columns().stream()
                  .flatMap(column -> Stream.of(Expr.text(column.name()), column.value()))
                  .toList());
    };
  }

  public Select withDistinct(boolean changed) {
    return new Select(changed, projection, from, where, groupBy, orderBy, ranked, window);
  }

  public Select withProjection(Projection changed) {
    return new Select(distinct, changed, from, where, groupBy, orderBy, ranked, window);
  }

  public Select withFrom(List<Source> changed) {
    return new Select(distinct, projection, changed, where, groupBy, orderBy, ranked, window);
  }

  public Select withWhere(Expr changed) {
    return new Select(distinct, projection, from, changed, groupBy, orderBy, ranked, window);
  }

  public Select withWindow(Window changed) {
    return new Select(distinct, projection, from, where, groupBy, orderBy, ranked, changed);
  }
}
