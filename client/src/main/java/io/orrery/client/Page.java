package io.orrery.client;

import java.util.List;

/**
 * One page of a feed. A page may be empty without being the last.
 *
 * @param continuation where the next page starts; empty on the last
 * @param region the region whose replica answered
 */
public record Page<T>(List<T> items, String continuation, String sessionToken, String region) {
  public boolean hasMore() {
    return !continuation.isEmpty();
  }
}
