package io.orrery.client;

import io.orrery.proto.api.QueryReport;
import java.util.List;

/**
 * One page of a feed. A page may be empty without being the last.
 *
 * @param continuation where the next page starts; empty on the last
 * @param region the region whose replica answered
 * @param report what the page took, if it is a query's
 * @param requestCharge in request units
 */
public record Page<T>(
    List<T> items,
    String continuation,
    String sessionToken,
    String region,
    QueryReport report,
    double requestCharge) {
  public boolean hasMore() {
    return !continuation.isEmpty();
  }
}
