package io.orrery.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;

/** What a benchmark's operations are. */
public enum Workload {
  /** Equality on an indexed path, with ten rows. It runs before writes add to the documents. */
  INDEXED_QUERY,
  /** A filter and GROUP BY over all documents. */
  SCAN,
  /** Durable inserts of new documents. */
  WRITE,
  /** Point reads at Session, each with the session's token. */
  READ,
  /** Linearizable point reads. */
  STRONG_READ,
  /** Durable inserts through the client's bulk writer. */
  BULK,
  /** Changes read from the feed of latest versions. */
  FEED,
  /** Changes read from the feed of all versions and deletes. */
  FULL_FEED,
  /** Inserts, each until it has reached a change feed processor. */
  PROCESSOR,
  /** Increments of one field. */
  PATCH,
  /** Transactions of ten patches. */
  BATCH,
  /** Runs of a stored procedure that reads a document and replaces it. */
  PROCEDURE;

  /** Whether it runs when none is named, and over either interface. */
  boolean isBasic() {
    return compareTo(STRONG_READ) <= 0;
  }

  public static Workload named(String name) {
    return Arrays.stream(values())
        .filter(workload -> workload.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no workload '" + name + "'; there are " + Arrays.toString(values())));
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
