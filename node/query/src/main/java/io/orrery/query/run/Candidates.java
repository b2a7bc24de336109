package io.orrery.query.run;

import io.orrery.query.value.Value;
import org.jspecify.annotations.Nullable;

/** Items that may match, one after another. */
interface Candidates extends AutoCloseable {
  @Nullable Candidate next();

  /** What makes a source start again at the candidate that was returned last. */
  default Value cursor(Candidate last) {
    return last.position().toJson();
  }

  /** Whether every one of them is known to pass WHERE. */
  default boolean exact() {
    return false;
  }

  /** Whether the last one came from a sort in memory, which ending the page would throw away. */
  default boolean presorted() {
    return false;
  }

  @Override
  default void close() {}
}
