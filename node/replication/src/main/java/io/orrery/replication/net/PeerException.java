package io.orrery.replication.net;

import java.util.concurrent.CompletionException;

/** A call to another node got no answer. */
public final class PeerException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean maybeDelivered;

  PeerException(String message, boolean maybeDelivered) {
    super(message, null, false, false);
    this.maybeDelivered = maybeDelivered;
  }

  /** False only if the other node certainly never saw the call. */
  public static boolean maybeDelivered(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    return !(cause instanceof PeerException peer) || peer.maybeDelivered;
  }
}
