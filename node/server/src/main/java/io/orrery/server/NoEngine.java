package io.orrery.server;

import io.orrery.engine.Access;
import io.orrery.engine.Engine;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;

/** What a listener has while no node stands behind it. */
public enum NoEngine implements Engine {
  STARTING("Orrery is starting."),
  STOPPED("The nodes that serve this endpoint have stopped.");

  private final String reason;

  NoEngine(String reason) {
    this.reason = reason;
  }

  @Override
  public CompletableFuture<Response> execute(Request request, Entrance entrance) {
    return CompletableFuture.completedFuture(OrreryException.unavailable(reason).toResponse());
  }

  @Override
  public Access access() {
    return Access.NONE;
  }

  @Override
  public boolean dropsClients() {
    return this == STOPPED;
  }
}
