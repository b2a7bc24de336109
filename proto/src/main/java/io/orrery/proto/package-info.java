/** The little that client and server must compute alike. */
@NullMarked
package io.orrery.proto;

import org.jspecify.annotations.NullMarked;
