package io.orrery.client;

import io.orrery.proto.api.Request;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request and how to deliver it.
 *
 * @param region the only region to ask, if any
 * @param scope the session that the request belongs to, if any
 */
record Call(
    Kind kind, Request request, Duration timeout, @Nullable String region, @Nullable Scope scope) {

  enum Kind {
    /** Goes to the preferred regions. */
    READ(false),
    /** Goes to the write region. */
    WRITE(true),
    /** Reads the catalog or the cluster's state at the account endpoint. */
    LOOKUP(false),
    /** An operator's request, which the server may work on for minutes. */
    ADMIN_READ(false),
    ADMIN_WRITE(true);

    final boolean changes;

    Kind(boolean changes) {
      this.changes = changes;
    }

    boolean isLengthy() {
      return this == ADMIN_READ || this == ADMIN_WRITE;
    }
  }

  /** A container's place in a session. */
  record Scope(Session session, Session.Name name) {}
}
