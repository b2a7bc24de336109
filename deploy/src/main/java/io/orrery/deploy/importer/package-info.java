/** Loads a file into a container: checks all of it, then writes it. */
@NullMarked
package io.orrery.deploy.importer;

import org.jspecify.annotations.NullMarked;
