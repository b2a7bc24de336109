/** One replica of a Raft group, on Ratis. */
@NullMarked
package io.orrery.replication.raft;

import org.jspecify.annotations.NullMarked;
