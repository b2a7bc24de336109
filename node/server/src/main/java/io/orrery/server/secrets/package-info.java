/** The account key, and the certificates that clients and peers check. */
@NullMarked
package io.orrery.server.secrets;

import org.jspecify.annotations.NullMarked;
