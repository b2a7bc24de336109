/** Clusters of real node processes, and what can be done to their machines. */
@NullMarked
package io.orrery.chaos.cluster;

import org.jspecify.annotations.NullMarked;
