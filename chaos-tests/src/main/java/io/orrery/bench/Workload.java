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
  STRONG_READ;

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
