package io.orrery.query.syntax;

import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.function.Predicate;

/** An expression. Spellings that mean the same, such as c.a and c["a"], give equal trees. */
public sealed interface Expr {
  /** The expressions directly inside this one, not counting those of a subquery. */
  default List<Expr> operands() {
    return List.of();
  }

  /** Whether this or any expression inside it passes the test. It does not enter subqueries. */
  default boolean contains(Predicate<Expr> test) {
    if (test.test(this)) {
      return true;
    }
    for (Expr operand : operands()) {
      if (operand.contains(test)) {
        return true;
      }
    }
    return false;
  }

  default boolean is(Operator operator) {
    return this instanceof Operation operation && operation.operator() == operator;
  }

  default boolean calls(String function) {
    return this instanceof Call call && call.name().equals(function);
  }

  static Expr of(Operator operator, Expr... operands) {
    return new Operation(operator, List.of(operands));
  }

  static Expr text(String text) {
    return new Literal(new Text(text));
  }

  static Expr call(String name, Expr... arguments) {
    return new Call(name, List.of(arguments));
  }

  record Literal(Value value) implements Expr {}

  /** The name includes its {@code @}. */
  record Parameter(String name) implements Expr {}

  record Name(String name) implements Expr {}

  record Operation(Operator operator, List<Expr> operands) implements Expr {}

  /** The name is in upper case, or begins with "udf." for a user-defined function. */
  record Call(String name, List<Expr> operands) implements Expr {}

  record Subquery(Use use, Select select) implements Expr {}

  /** What becomes of a subquery's rows. PLAIN is the one in bare parentheses. */
  enum Use {
    PLAIN,
    EXISTS,
    ARRAY,
    ALL,
    FIRST,
    LAST
  }
}
