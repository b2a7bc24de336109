/** Measurements of what each consistency level costs and risks. */
@NullMarked
package io.orrery.chaos.experiment;

import org.jspecify.annotations.NullMarked;
