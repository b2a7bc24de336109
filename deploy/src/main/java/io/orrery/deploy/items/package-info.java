/** Takes items apart and adds to them, leaving their other bytes as they are. */
@NullMarked
package io.orrery.deploy.items;

import org.jspecify.annotations.NullMarked;
