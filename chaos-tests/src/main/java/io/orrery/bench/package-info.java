/** Measures throughput, latency and cost under a closed-loop load, and checks the answers. */
@NullMarked
package io.orrery.bench;

import org.jspecify.annotations.NullMarked;
