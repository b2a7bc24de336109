/** Checks a query's tree and turns it into code that evaluates one item. */
@NullMarked
package io.orrery.query.eval;

import org.jspecify.annotations.NullMarked;
