/** The one transport between nodes, and the simulated links laid over it. */
@NullMarked
package io.orrery.replication.net;

import org.jspecify.annotations.NullMarked;
