package io.orrery.client;

import java.util.List;

/**
 * Whole commits of one partition, in order.
 *
 * @param continuation where the next page starts; never empty
 * @param caughtUp the region that answered had no further change
 */
public record ChangePage(
    List<Change> changes, String continuation, boolean caughtUp, String region) {}
