/** A tour of a running cluster, which measures and checks all that it tells. */
@NullMarked
package io.orrery.deploy.demo;

import org.jspecify.annotations.NullMarked;
