/** Shows the cluster's state, as text and as JSON. */
@NullMarked
package io.orrery.deploy.status;

import org.jspecify.annotations.NullMarked;
