/** Keeps a second container, under another partition key, in step with a first. */
@NullMarked
package io.orrery.deploy.copy;

import org.jspecify.annotations.NullMarked;
