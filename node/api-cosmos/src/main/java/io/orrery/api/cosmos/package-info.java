/**
 * Cosmos DB's REST API: decodes, authenticates and translates, and leaves the rest to the engine.
 */
@NullMarked
package io.orrery.api.cosmos;

import org.jspecify.annotations.NullMarked;
