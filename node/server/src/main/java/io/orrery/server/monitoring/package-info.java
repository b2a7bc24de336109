/** The port that serves metrics, liveness and readiness. */
@NullMarked
package io.orrery.server.monitoring;

import org.jspecify.annotations.NullMarked;
