/** The chaos and experiment commands. */
@NullMarked
package io.orrery.deploy.chaos;

import org.jspecify.annotations.NullMarked;
