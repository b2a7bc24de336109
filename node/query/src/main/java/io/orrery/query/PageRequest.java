package io.orrery.query;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Asks for the next page of a query's results.
 *
 * @param maxItems zero or less for as many as fit
 * @param continuation empty for the first page
 * @param resumeFilter the JSON with which the .NET SDK resumes an ORDER BY, or empty
 * @param time after which the page ends early, if it can
 */
public record PageRequest(
    KeyRange range,
    int maxItems,
    String continuation,
    String resumeFilter,
    Duration time,
    BooleanSupplier cancelled) {

  public static PageRequest first(KeyRange range, int maxItems) {
    return new PageRequest(range, maxItems, "", "", QueryLimits.PAGE_TIME, () -> false);
  }

  public PageRequest from(String next) {
    return new PageRequest(range, maxItems, next, resumeFilter, time, cancelled);
  }
}
