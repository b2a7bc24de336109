/** What a query's filter implies for partitions and indexes, and the plans that SDKs ask for. */
@NullMarked
package io.orrery.query.plan;

import org.jspecify.annotations.NullMarked;
