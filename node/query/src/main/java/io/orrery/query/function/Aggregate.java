package io.orrery.query.function;

import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Select;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The aggregate functions. */
public enum Aggregate {
  AVG("Average"),
  COUNT("Count"),
  COUNTIF("CountIf"),
  MAKELIST("MakeList"),
  MAKESET("MakeSet"),
  MAX("Max"),
  MIN("Min"),
  SUM("Sum");

  private static final Map<String, Aggregate> BY_NAME =
      Stream.of(values()).collect(Collectors.toMap(Aggregate::name, aggregate -> aggregate));

  private final String planName;

  Aggregate(String planName) {
    this.planName = planName;
  }

  /** Null unless the expression is a call of an aggregate. */
  public static @Nullable Aggregate of(Expr expression) {
    return expression instanceof Expr.Call call ? BY_NAME.get(call.name()) : null;
  }

  public static boolean occursIn(Expr expression) {
    return expression.contains(part -> of(part) != null);
  }

  /** Whether a query makes one row of many. */
  public static boolean groups(Select select) {
    return !select.groupBy().isEmpty()
        || select.projection().columns().stream().anyMatch(column -> occursIn(column.value()));
  }

  /** What the SDKs' query plans call it. */
  public String planName() {
    return planName;
  }
}
