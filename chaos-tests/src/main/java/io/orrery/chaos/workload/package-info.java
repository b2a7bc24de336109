/** What clients do during a run. */
@NullMarked
package io.orrery.chaos.workload;

import org.jspecify.annotations.NullMarked;
