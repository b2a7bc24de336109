package io.orrery.engine;

import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.util.concurrent.CompletableFuture;

/** The database as a front end sees it. */
public interface Engine {
  /** The kind of endpoint that a request came in at. */
  enum Entrance {
    /** Belongs to no region: requests follow the write region. */
    ACCOUNT,
    /** Reads are local, and writes are refused with 403/3 unless this is the write region. */
    REGION
  }

  /**
   * Carries out a request unchecked, so a front end calls {@link Gate} instead. Safe to call on an
   * event loop. The future completes on any thread and never fails: an error is a response with a
   * status and a message. Cancelling the future of a query stops its work.
   */
  CompletableFuture<Response> execute(Request request, Entrance entrance);

  /** The keys and permissions in force. It is cheap enough to ask for with every request. */
  Access access();

  /** True during a simulated outage, when a listener closes connections instead of serving them. */
  boolean dropsClients();
}
