package io.orrery.query.eval;

import io.orrery.query.syntax.Expr;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The expressions that have a slot of the frame at some point of a query: aliases, or after
 * grouping the keys and aggregates.
 *
 * @param aliases the names that this scope hides from those around it
 */
record Scope(
    @Nullable Scope parent, Set<String> aliases, Map<Expr, Integer> slots, boolean grouped) {
  static final Scope EMPTY = new Scope(null, Set.of(), Map.of(), false);

  Scope with(String alias, int slot) {
    return new Scope(this, Set.of(alias), Map.of(new Expr.Name(alias), slot), false);
  }

  boolean anyGrouped() {
    return grouped || (parent != null && parent.anyGrouped());
  }

  @Nullable Integer find(Expr expression) {
    Integer slot = slots.get(expression);
    if (slot != null || parent == null) {
      return slot;
    }
    boolean hidden =
        expression.contains(
            part -> part instanceof Expr.Name name && aliases.contains(name.name()));
    return hidden ? null : parent.find(expression);
  }
}
