/** Threads, clocks and limits that the replication packages share. */
@NullMarked
package io.orrery.replication;

import org.jspecify.annotations.NullMarked;
