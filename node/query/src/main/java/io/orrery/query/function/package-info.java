/** Operators, built-in functions and aggregates. */
@NullMarked
package io.orrery.query.function;

import org.jspecify.annotations.NullMarked;
