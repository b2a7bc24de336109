/** Replica sets on Ratis, and the partition leaders that run on top of them. */
@NullMarked
package io.orrery.replication;

import org.jspecify.annotations.NullMarked;
