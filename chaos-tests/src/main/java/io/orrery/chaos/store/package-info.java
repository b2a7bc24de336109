/** The clients through which workloads reach a cluster. */
@NullMarked
package io.orrery.chaos.store;

import org.jspecify.annotations.NullMarked;
