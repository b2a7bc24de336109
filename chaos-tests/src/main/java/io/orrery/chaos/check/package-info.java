/** Checkers: each holds a history to one promise, with no cluster at hand. */
@NullMarked
package io.orrery.chaos.check;

import org.jspecify.annotations.NullMarked;
