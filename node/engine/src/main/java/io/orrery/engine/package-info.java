/** Carries out requests: checks them, routes them to a replica and shapes the answer. */
@NullMarked
package io.orrery.engine;

import org.jspecify.annotations.NullMarked;
