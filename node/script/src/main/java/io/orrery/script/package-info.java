/**
 * Server-side JavaScript. GraalJS cannot limit a script's heap, so it runs in a child JVM: {@link
 * io.orrery.script.Sandbox} is the node's end of the pipes, and {@code Worker} the other.
 */
@NullMarked
package io.orrery.script;

import org.jspecify.annotations.NullMarked;
