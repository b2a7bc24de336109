/** A node's configuration file, and how values are spelled there and on the command line. */
@NullMarked
package io.orrery.server.config;

import org.jspecify.annotations.NullMarked;
