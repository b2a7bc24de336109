/** Orrery's Java client. Start at {@link io.orrery.client.OrreryClient}. */
@NullMarked
package io.orrery.client;

import org.jspecify.annotations.NullMarked;
