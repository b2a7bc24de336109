package io.orrery.model;

import io.orrery.proto.api.ConsistencyLevel;

/** What each kind of work costs in request units. Every figure of the model is here. */
public final class Charges {
  /** For a refusal, an empty answer, or a request on the catalog. */
  public static final double LEAST = 1;

  public static final double SCRIPT = 3;

  /** For each partition on which a query starts. */
  private static final double PARTITION_VISIT = 2.5;

  private static final double UNINDEXED_WRITE = 5.5;
  private static final double INDEXED_TERM = 0.2;
  private static final double UNIQUE_KEY = 1;
  private static final double LOADED_ITEM = 0.02;
  private static final double LOADED_KILOBYTE = 0.02;
  private static final double INDEX_ENTRY = 0.002;
  private static final double KILOBYTE = 1024;

  private Charges() {}

  /** One up to 1 KB, and ten at 100 KB. */
  public static double read(int bytes) {
    return 1 + 9 * Math.max(0, bytes / KILOBYTE - 1) / 99;
  }

  /** For a create or a delete. */
  public static double write(int bytes, int indexedTerms, int uniqueKeys) {
    return UNINDEXED_WRITE * read(bytes) + INDEXED_TERM * indexedTerms + UNIQUE_KEY * uniqueKeys;
  }

  /** For one partition's part of a page of a query or a feed. */
  public static double search(boolean first, long items, long bytes, long indexEntries) {
    return Math.max(
        LEAST,
        (first ? PARTITION_VISIT : 0)
            + LOADED_ITEM * items
            + LOADED_KILOBYTE * bytes / KILOBYTE
            + INDEX_ENTRY * indexEntries);
  }

  public static double atLevel(double reading, ConsistencyLevel level) {
    return level == ConsistencyLevel.STRONG || level == ConsistencyLevel.BOUNDED_STALENESS
        ? 2 * reading
        : reading;
  }

  /** To two decimals, as clients see it. */
  public static double rounded(double charge) {
    return Math.round(100 * charge) / 100.0;
  }
}
