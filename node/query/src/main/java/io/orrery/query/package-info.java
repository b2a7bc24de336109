/** Cosmos DB SQL. {@link io.orrery.query.Query} is the way in. */
@NullMarked
package io.orrery.query;

import org.jspecify.annotations.NullMarked;
