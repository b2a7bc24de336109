/** Starts and stops a node: its folder, its engine and its listeners. */
@NullMarked
package io.orrery.server;

import org.jspecify.annotations.NullMarked;
