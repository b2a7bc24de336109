/** A whole cluster in one process. */
@NullMarked
package io.orrery.server.local;

import org.jspecify.annotations.NullMarked;
