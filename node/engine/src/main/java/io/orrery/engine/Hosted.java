package io.orrery.engine;

import io.orrery.replication.Quotas;

/** What a node knows of a partition that it may hold a replica of. */
record Hosted(Route route, Route.Range range, Meter meter, Quotas quotas) {
  Span span() {
    return new Span(range.start(), range.end());
  }
}
