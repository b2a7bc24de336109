package io.orrery.query.eval;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.QueryLimits;
import io.orrery.query.syntax.Expr;
import io.orrery.query.syntax.Operator;
import io.orrery.query.syntax.Select;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Evaluators for subqueries that stand in an expression. */
final class Subqueries {
  private Subqueries() {}

  /** ALL holds when no row fails the subquery's filter, so it looks for one that does. */
  static Select toRun(Expr.Subquery subquery) {
    Select select = subquery.select();
    if (subquery.use() != Expr.Use.ALL) {
      return select;
    }
    Expr no = new Expr.Literal(FALSE);
    return select.withWhere(
        select.where() == null
            ? no
            : Expr.of(Operator.CONDITIONAL, select.where(), no, new Expr.Literal(TRUE)));
  }

  static Evaluator evaluator(Expr.Use use, Block block) {
    return switch (use) {
      case EXISTS -> frame -> Atom.of(!block.eachRow(frame, row -> false));
      case ALL -> frame -> Atom.of(block.eachTuple(frame, () -> false));
      case ARRAY -> frame -> JsonArray.of(rows(block, frame, Integer.MAX_VALUE));
      case FIRST -> frame -> last(rows(block, frame, 1));
      case LAST -> frame -> last(rows(block, frame, Integer.MAX_VALUE));
      case PLAIN ->
          frame -> {
            List<Value> rows = rows(block, frame, 2);
            if (rows.size() > 1) {
              throw badRequest(
                  "A subquery that is used as a value gave more than one row. Use ARRAY or FIRST.");
            }
            return last(rows);
          };
    };
  }

  private static Value last(List<Value> rows) {
    return rows.isEmpty() ? UNDEFINED : rows.get(rows.size() - 1);
  }

  private static List<Value> rows(Block block, Frame frame, int most) {
    List<Value> rows = new ArrayList<>();
    long[] held = {0};
    block.eachRow(
        frame,
        row -> {
          QueryLimits.checkValueSize(held[0] += row.weight());
          rows.add(row);
          return rows.size() < most;
        });
    return rows;
  }
}
