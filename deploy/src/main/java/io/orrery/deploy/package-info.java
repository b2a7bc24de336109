/** The orrery command: one class for each subcommand. */
@NullMarked
package io.orrery.deploy;

import org.jspecify.annotations.NullMarked;
