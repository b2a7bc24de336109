package io.orrery.query;

import static io.orrery.model.OrreryException.badRequest;

import java.time.Duration;

/** The bounds on one query. They are Orrery's own unless a comment says otherwise. */
public final class QueryLimits {
  /** Azure's. */
  public static final int MAX_TEXT_CHARS = 512 << 10;

  /** Words, values and punctuation. Parsing one takes about half a kilobyte. */
  public static final int MAX_TOKENS = 100_000;

  /** Of expressions and subqueries. A chain of AND or OR counts once. */
  public static final int MAX_DEPTH = 100;

  /** FROM and JOIN sources, subqueries included. */
  public static final int MAX_SOURCES = 128;

  /** For any value that a query builds, and for the groups of a subquery. */
  public static final int MAX_VALUE_BYTES = 16 << 20;

  /** Counted after expanding repetitions such as a{100}. */
  public static final int MAX_PATTERN_SIZE = 20_000;

  /** How long a page takes before it ends with a continuation. */
  public static final Duration PAGE_TIME = Duration.ofSeconds(2);

  /** How long the joins and subqueries of a single item may take. */
  public static final Duration ITEM_TIME = Duration.ofSeconds(5);

  private QueryLimits() {}

  /** Refuses a value of this size if it is past the limit. */
  public static void checkValueSize(long bytes) {
    if (bytes > MAX_VALUE_BYTES) {
      throw badRequest(
          "The query builds a value or an intermediate result of more than "
              + (MAX_VALUE_BYTES >> 20)
              + " MB.");
    }
  }
}
