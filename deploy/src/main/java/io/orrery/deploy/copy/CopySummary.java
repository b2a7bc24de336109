package io.orrery.deploy.copy;

/**
 * What one run did.
 *
 * @param items how many it took from a pass over the source
 * @param changes how many it took from the change feed
 * @param displaced how many items in the target now have another id, because theirs is taken
 */
public record CopySummary(
    String source, String target, long items, long changes, long displaced, double seconds) {}
