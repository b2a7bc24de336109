/** A physical partition's replica: its reads, and its writes while it leads. */
@NullMarked
package io.orrery.replication.partition;

import org.jspecify.annotations.NullMarked;
