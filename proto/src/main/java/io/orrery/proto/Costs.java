package io.orrery.proto;

import io.orrery.proto.api.OperationCost;

/** Adds up the costs of operations of one shape: within a node, and across nodes. */
public final class Costs {
  private Costs() {}

  public static OperationCost sum(OperationCost one, OperationCost other) {
    return (one.getTimeMillis() > other.getTimeMillis() ? one : other)
        .toBuilder()
            .setCalls(one.getCalls() + other.getCalls())
            .setFailures(one.getFailures() + other.getFailures())
            .setNanos(one.getNanos() + other.getNanos())
            .setLongestNanos(Math.max(one.getLongestNanos(), other.getLongestNanos()))
            .setRequestUnits(one.getRequestUnits() + other.getRequestUnits())
            .setItemsRead(one.getItemsRead() + other.getItemsRead())
            .setRows(one.getRows() + other.getRows())
            .build();
  }
}
