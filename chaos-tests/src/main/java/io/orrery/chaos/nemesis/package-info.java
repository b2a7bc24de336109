/** What goes wrong during a run. */
@NullMarked
package io.orrery.chaos.nemesis;

import org.jspecify.annotations.NullMarked;
