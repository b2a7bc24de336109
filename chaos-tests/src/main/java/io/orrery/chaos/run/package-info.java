/** One run: start a cluster, load it, break it, heal it, check the history. */
@NullMarked
package io.orrery.chaos.run;

import org.jspecify.annotations.NullMarked;
