package io.orrery.query.syntax;

import com.google.common.collect.Lists;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes trees as SQL that parses back to the same tree. */
public final class SqlText {
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Set<String> KEYWORDS =
      IntStream.rangeClosed(SqlLexer.ALL, SqlLexer.WHERE)
          .mapToObj(SqlLexer.VOCABULARY::getSymbolicName)
          .collect(Collectors.toSet());

  private SqlText() {}

  public static String of(Select select) {
    StringBuilder sql = new StringBuilder(select.distinct() ? "SELECT DISTINCT" : "SELECT");
    clause(sql, "TOP", select.window().top());
    sql.append(' ')
        .append(
            switch (select.projection().form()) {
              case STAR -> "*";
              case VALUE -> "VALUE " + of(select.row());
              case COLUMNS -> join(select.projection().columns(), ", ", SqlText::column);
            });
    if (!select.from().isEmpty()) {
      sql.append(" FROM ").append(join(select.from(), " JOIN ", SqlText::source));
    }
    clause(sql, "WHERE", select.where());
    if (!select.groupBy().isEmpty()) {
      sql.append(" GROUP BY ").append(list(select.groupBy()));
    }
    if (!select.orderBy().isEmpty()) {
      sql.append(select.ranked() ? " ORDER BY RANK " : " ORDER BY ")
          .append(
              join(
                  select.orderBy(),
                  ", ",
                  key -> of(key.value()) + (key.descending() ? " DESC" : "")));
    }
    clause(sql, "OFFSET", select.window().offset());
    clause(sql, "LIMIT", select.window().limit());
    return sql.toString();
  }

  public static String of(Expr expression) {
    if (expression instanceof Expr.Literal literal) {
      Value value = literal.value();
      if (value instanceof Num number) {
        return number.value() < 0 ? "(" + number + ")" : number.toString();
      }
      return value.isDefined() ? JsonWriter.text(value) : "undefined";
    }
    if (expression instanceof Expr.Parameter parameter) {
      return parameter.name();
    }
    if (expression instanceof Expr.Name name) {
      return name.name();
    }
    if (expression instanceof Expr.Call call) {
      return call.name() + "(" + list(call.operands()) + ")";
    }
    if (expression instanceof Expr.Subquery subquery) {
      return (subquery.use() == Expr.Use.PLAIN ? "" : subquery.use().name())
          + "("
          + of(subquery.select())
          + ")";
    }
    return operation(
        ((Expr.Operation) expression).operator(),
        expression.operands().stream().map(SqlText::of).toList());
  }

  private static String operation(Operator operator, List<String> parts) {
    return switch (operator) {
      case MEMBER -> member(parts.get(0), parts.get(1));
      case ARRAY -> "[" + String.join(", ", parts) + "]";
      case OBJECT ->
          "{" + join(Lists.partition(parts, 2), ", ", pair -> String.join(": ", pair)) + "}";
      case CONDITIONAL -> "(%s ? %s : %s)".formatted(parts.toArray());
      case BETWEEN -> "(%s BETWEEN %s AND %s)".formatted(parts.toArray());
      case IN ->
          "(" + parts.get(0) + " IN (" + String.join(", ", parts.subList(1, parts.size())) + "))";
      case LIKE ->
          "("
              + parts.get(0)
              + " LIKE "
              + String.join(" ESCAPE ", parts.subList(1, parts.size()))
              + ")";
      case NOT, NEGATE, IDENTITY, COMPLEMENT -> "(" + operator.symbol + " " + parts.get(0) + ")";
      default -> "(" + String.join(" " + operator.symbol + " ", parts) + ")";
    };
  }

  private static String member(String target, String key) {
    String name = key.startsWith("\"") ? key.substring(1, key.length() - 1) : "";
    boolean plain =
        WORD.matcher(name).matches() && !KEYWORDS.contains(name.toUpperCase(Locale.ROOT));
    return plain ? target + "." + name : target + "[" + key + "]";
  }

  private static String column(Select.Column column) {
    boolean implied =
        column.name().startsWith("$")
            || column.name().equals(TreeBuilder.impliedName(column.value()));
    return of(column.value()) + (implied ? "" : " AS " + column.name());
  }

  private static String source(Select.Source source) {
    if (source.each()) {
      return source.alias() + " IN " + of(source.of());
    }
    return column(new Select.Column(source.alias(), source.of()));
  }

  private static void clause(StringBuilder sql, String keyword, @Nullable Expr value) {
    if (value != null) {
      sql.append(' ').append(keyword).append(' ').append(of(value));
    }
  }

  private static String list(List<Expr> expressions) {
    return join(expressions, ", ", SqlText::of);
  }

  private static <T> String join(List<T> parts, String separator, Function<T, String> text) {
    return parts.stream().map(text).collect(Collectors.joining(separator));
  }
}
