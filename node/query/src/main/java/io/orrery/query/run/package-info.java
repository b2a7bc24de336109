/** Resumable execution on one partition, and the merging of several. */
@NullMarked
package io.orrery.query.run;

import org.jspecify.annotations.NullMarked;
