/** Writes a container's items, or a query's rows, to a file. */
@NullMarked
package io.orrery.deploy.exporter;

import org.jspecify.annotations.NullMarked;
