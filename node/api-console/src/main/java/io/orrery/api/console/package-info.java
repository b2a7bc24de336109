/** Serves the web console's files, signs its users in, and hands their requests to the gate. */
@NullMarked
package io.orrery.api.console;

import org.jspecify.annotations.NullMarked;
