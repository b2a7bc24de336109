/** What is indexed, how its terms are laid out in a sorted key space, and how they are read. */
@NullMarked
package io.orrery.query.index;

import org.jspecify.annotations.NullMarked;
