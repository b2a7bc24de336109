package io.orrery.bench;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/**
 * How each workload is run.
 *
 * @param concurrency the number of operations in flight
 * @param items how many documents are loaded beforehand, for the reads to choose from
 */
public record BenchSettings(
    Api api,
    int concurrency,
    Duration warmup,
    Duration duration,
    long seed,
    int documentBytes,
    int items) {
  private static final int MAX_CONCURRENCY = 4096;
  private static final long MAX_BYTES_IN_FLIGHT = 256 << 20;
  private static final int MAX_SCANS_IN_FLIGHT = 4;
  private static final int MAX_RELAYS_IN_FLIGHT = 4;
  private static final int BATCH = 100;

  /** Both are within what a bulk writer holds, so it always has room. */
  private static final int MAX_BATCHES_IN_FLIGHT = 16;

  private static final int MAX_BULK_BYTES = 16 << 20;

  public BenchSettings {
    checkArgument(
        concurrency >= 1 && concurrency <= MAX_CONCURRENCY,
        "The concurrency must be from 1 to %s",
        MAX_CONCURRENCY);
    checkArgument(!warmup.isNegative(), "The warm-up must not be negative");
    checkArgument(duration.toMillis() > 0, "The duration must be above zero");
    checkArgument(
        documentBytes >= Documents.MIN_BYTES && documentBytes <= Documents.MAX_BYTES,
        "A document must be from %s to %s bytes",
        Documents.MIN_BYTES,
        Documents.MAX_BYTES);
    checkArgument(
        (long) concurrency * documentBytes <= MAX_BYTES_IN_FLIGHT,
        "The concurrency times the document size must not exceed 256 MB");
    checkArgument(items >= 1, "There must be at least one item");
  }

  Documents documents() {
    return new Documents(seed, documentBytes);
  }

  /** The documents in a batch of inserts. */
  int batch() {
    return Math.min(BATCH, MAX_BULK_BYTES / documentBytes);
  }

  /** The operations, or batches, that a workload has in flight. */
  int lanes(Workload workload) {
    int most =
        switch (workload) {
          case SCAN -> MAX_SCANS_IN_FLIGHT;
          case PROCESSOR -> MAX_RELAYS_IN_FLIGHT;
          case BULK -> Math.min(MAX_BATCHES_IN_FLIGHT, MAX_BULK_BYTES / (batch() * documentBytes));
          case FEED, FULL_FEED -> 1;
          default -> concurrency;
        };
    return Math.min(most, concurrency);
  }
}
