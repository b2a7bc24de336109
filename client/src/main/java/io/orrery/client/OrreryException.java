package io.orrery.client;

import org.jspecify.annotations.Nullable;

/**
 * An operation failed. The status and sub-status are Cosmos DB's; the client itself uses 408 for a
 * timeout, 503 for a cluster that it cannot reach and 429 for too many operations in flight.
 */
public class OrreryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final int subStatus;
  private final boolean outcomeUnknown;

  OrreryException(int status, int subStatus, String message, boolean outcomeUnknown) {
    super(
        (message.isEmpty() ? "The request failed" : message)
            + " ("
            + status
            + (subStatus == 0 ? "" : "/" + subStatus)
            + (outcomeUnknown ? "; the change may or may not have been applied)" : ")"));
    this.status = status;
    this.subStatus = subStatus;
    this.outcomeUnknown = outcomeUnknown;
  }

  /** Finds the exception inside what a future reports, or returns null if the cause is another. */
  public static @Nullable OrreryException in(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof OrreryException found) {
        return found;
      }
    }
    return null;
  }

  public int status() {
    return status;
  }

  public int subStatus() {
    return subStatus;
  }

  /**
   * True if the write may have been applied, or may still be. False if it certainly was not and
   * never will be, and for every read.
   */
  public boolean outcomeUnknown() {
    return outcomeUnknown;
  }

  /** The very resource that was asked for does not exist. */
  public boolean isNotFound() {
    return status == 404 && subStatus == 0;
  }

  /** The I/O thread's stack tells nothing; a blocking call puts in its caller's. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
