package io.orrery.client;

import io.orrery.proto.api.ConsistencyLevel;
import java.time.Duration;
import java.util.List;

/** What a client was built with. */
record Settings(
    List<String> endpoints,
    List<ClusterFile.Region> knownRegions,
    Credentials credentials,
    List<String> preferredRegions,
    ConsistencyLevel consistency,
    Duration timeout,
    Duration adminTimeout,
    int maxInFlight,
    Json json) {

  static Duration checkTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.toDays() > 365) {
      throw new IllegalArgumentException(
          "A timeout must be above zero and under a year: " + timeout);
    }
    return timeout;
  }
}
