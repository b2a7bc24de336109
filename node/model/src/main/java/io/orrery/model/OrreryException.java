package io.orrery.model;

import io.orrery.proto.api.Response;

/** A refusal with Cosmos DB's status. It is an answer rather than a bug, so it has no trace. */
public final class OrreryException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int RETRY_AFTER_MILLIS = 100;

  private final int status;
  private final int subStatus;
  private final String message;

  public OrreryException(int status, int subStatus, String message) {
    super(message, null, false, false);
    this.status = status;
    this.subStatus = subStatus;
    this.message = message;
  }

  public static OrreryException badRequest(String message) {
    return new OrreryException(400, 0, message);
  }

  /** For a part of Cosmos DB that Orrery lacks. It is a 400 because no SDK retries that. */
  public static OrreryException unsupported(String feature) {
    return badRequest("Orrery does not support " + feature + ".");
  }

  public static OrreryException unauthorized(String message) {
    return new OrreryException(401, 0, message);
  }

  public static OrreryException forbidden(String message) {
    return new OrreryException(403, 0, message);
  }

  public static OrreryException notFound(String message) {
    return new OrreryException(404, 0, message);
  }

  /** The request may or may not have been applied. */
  public static OrreryException timeout(String message) {
    return new OrreryException(408, 0, message);
  }

  public static OrreryException conflict(String message) {
    return new OrreryException(409, 0, message);
  }

  public static OrreryException preconditionFailed(String message) {
    return new OrreryException(412, 0, message);
  }

  public static OrreryException tooLarge(String message) {
    return new OrreryException(413, 0, message);
  }

  /** The request was not applied, and every client sends it again after a pause. */
  public static OrreryException overloaded(String message) {
    return new OrreryException(429, 3200, message);
  }

  /** The request was certainly not applied. */
  public static OrreryException unavailable(String message) {
    return new OrreryException(503, 0, message);
  }

  public int status() {
    return status;
  }

  public int subStatus() {
    return subStatus;
  }

  @Override
  public String getMessage() {
    return message;
  }

  public Response toResponse() {
    return Response.newBuilder()
        .setStatus(status)
        .setSubStatus(subStatus)
        .setRetryAfterMillis(status == 429 ? RETRY_AFTER_MILLIS : 0)
        .setMessage(message)
        .build();
  }
}
