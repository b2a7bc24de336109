package io.orrery.protocol;

/**
 * What the control plane makes of one region.
 *
 * @param failed some partition has had no majority of working replicas for a whole lease
 * @param healthy every partition has a majority that was heard from just now
 * @param settled every partition has applied the current topology from its log
 * @param inStep every write leader finds it close behind
 * @param stalled some write leader demands its removal
 */
public record RegionView(
    boolean failed, boolean healthy, boolean settled, boolean inStep, boolean stalled) {}
