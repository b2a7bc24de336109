/** JSON values and undefined, read lazily from stored bytes. */
@NullMarked
package io.orrery.query.value;

import org.jspecify.annotations.NullMarked;
