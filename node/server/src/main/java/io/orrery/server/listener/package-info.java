/** The port that clients connect to, shared by REST and gRPC. */
@NullMarked
package io.orrery.server.listener;

import org.jspecify.annotations.NullMarked;
