/** From the text of a query to its tree, and back. */
@NullMarked
package io.orrery.query.syntax;

import org.jspecify.annotations.NullMarked;
