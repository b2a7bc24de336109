package io.orrery.engine.monitoring;

import io.orrery.proto.api.NodeTraffic;
import java.util.Arrays;
import java.util.Set;

/** Adds a node's tallies up into reads and writes of items. */
public final class Traffic {
  /** Not the change feed, whose requests wait on purpose. */
  private static final Set<String> READS = Set.of("read_item", "read_many", "read_feed", "query");

  private static final Set<String> WRITES =
      Set.of(
          "create_item",
          "replace_item",
          "upsert_item",
          "delete_item",
          "patch_item",
          "batch",
          "delete_by_key",
          "run_procedure");

  private Traffic() {}

  public static NodeTraffic.Builder of(RequestObserver observer) {
    NodeTraffic.Builder sum = NodeTraffic.newBuilder();
    for (Tally tally : observer.tallies()) {
      long requests = Arrays.stream(tally.byLatency()).sum();
      if (READS.contains(tally.operation())) {
        sum.setReads(sum.getReads() + requests).setReadNanos(sum.getReadNanos() + tally.nanos());
      } else if (WRITES.contains(tally.operation())) {
        sum.setWrites(sum.getWrites() + requests)
            .setWriteNanos(sum.getWriteNanos() + tally.nanos());
      }
    }
    return sum;
  }
}
