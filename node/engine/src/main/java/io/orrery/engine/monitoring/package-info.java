/** Counts what a node's requests take, and reads its state for operators. */
@NullMarked
package io.orrery.engine.monitoring;

import org.jspecify.annotations.NullMarked;
