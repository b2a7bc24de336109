/** The gRPC service, which carries the engine's requests as they are. */
@NullMarked
package io.orrery.api.grpc;

import org.jspecify.annotations.NullMarked;
