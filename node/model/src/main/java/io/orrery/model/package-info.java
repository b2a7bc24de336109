/** Documents and resources as Cosmos DB defines them, with their limits and errors. */
@NullMarked
package io.orrery.model;

import org.jspecify.annotations.NullMarked;
