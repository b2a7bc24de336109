package io.orrery.query.run;

import io.orrery.query.plan.Ordering;
import io.orrery.query.value.Value;
import org.jspecify.annotations.Nullable;

/** Where one stage of a query gets its items. */
interface ItemSource {
  /**
   * In an order that is fixed by the first cursor, which is undefined.
   *
   * @param wanted about how many matching items will be read
   */
  Candidates unordered(Value cursor, int wanted);

  /** From a position on, that position included. */
  Candidates ordered(Ordering ordering, @Nullable Position from, int wanted);

  /** How many items pass WHERE, or -1 if that is not known without looking. */
  default long knownCount() {
    return -1;
  }
}
