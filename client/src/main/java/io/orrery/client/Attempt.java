package io.orrery.client;

import io.orrery.proto.api.Response;

/** One request on one stream. It ends in exactly one call to {@code answered} or {@code lost}. */
abstract class Attempt {
  /** Why there is no answer. */
  enum Cause {
    /** The connection could not be made, or broke. */
    DISCONNECTED(503),
    /** The wait was given up. */
    ABANDONED(408),
    /** The stream's queue is full. */
    BACKLOG(429),
    /** The server's certificate is not trusted. */
    UNTRUSTED(503),
    WRONG_KEY(401),
    /** The signature's date is too far from the server's clock. */
    FORBIDDEN(403);

    final int status;

    Cause(int status) {
      this.status = status;
    }

    boolean isPermanent() {
      return this == UNTRUSTED || this == WRONG_KEY || this == FORBIDDEN;
    }
  }

  record Loss(Cause cause, String message) {}

  /** Set when the request is handed to gRPC. Until then it can be withdrawn for certain. */
  boolean sent;

  long startedNanos;

  abstract void answered(Response response);

  /** {@code delivered} is false only if the server cannot have acted on the request. */
  abstract void lost(Loss loss, boolean delivered);

  /** Asked at every sweep. */
  abstract boolean shouldAbandon(long nowNanos);
}
