package io.orrery.client;

import java.util.List;

/** The endpoints to try for each kind of call, best first. */
record Routes(List<Endpoint> reads, List<Endpoint> writes, List<Endpoint> lookups) {
  List<Endpoint> of(Call.Kind kind) {
    return switch (kind) {
      case READ -> reads;
      case WRITE -> writes;
      case LOOKUP, ADMIN_READ, ADMIN_WRITE -> lookups;
    };
  }

  /**
   * The first available endpoint from {@code start} on, going round; failing that, the one there.
   */
  static Endpoint choose(List<Endpoint> candidates, int start) {
    for (int i = 0; i < candidates.size(); i++) {
      Endpoint candidate = candidates.get((start + i) % candidates.size());
      if (candidate.isAvailable()) {
        return candidate;
      }
    }
    return candidates.get(start % candidates.size());
  }
}
