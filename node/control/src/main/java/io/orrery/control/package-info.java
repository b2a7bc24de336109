/** The control plane: its Raft group and leader, and each node's copy of the catalog. */
@NullMarked
package io.orrery.control;

import org.jspecify.annotations.NullMarked;
