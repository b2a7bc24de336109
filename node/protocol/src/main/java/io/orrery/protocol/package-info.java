/**
 * Decisions about shipping, membership, leases and promotion. Nothing here has a thread, a clock or
 * a socket of its own, so it can all be simulated from a seed.
 */
@NullMarked
package io.orrery.protocol;

import org.jspecify.annotations.NullMarked;
