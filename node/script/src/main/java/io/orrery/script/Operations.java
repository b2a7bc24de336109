package io.orrery.script;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import io.orrery.model.JsonText;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;

/** Carries out one run's operations, and words their outcomes for collection.js. */
final class Operations {
  static final String NOT_ACCEPTED = "{\"declined\":true}";

  /** Short of a transaction's limit, so that a script is told to stop before a write fails. */
  private static final int WRITE_BUDGET_BYTES = 1792 << 10;

  /** About what a write adds to a commit besides its item. */
  private static final int WRITE_OVERHEAD_BYTES = 256;

  private final Scope scope;
  private long writtenBytes;

  Operations(Scope scope) {
    this.scope = scope;
  }

  Scope scope() {
    return scope;
  }

  /** Throws a 503 if the store could not answer. */
  String answer(Operation operation) {
    Request request;
    try {
      request = operation.toRequest(scope);
    } catch (OrreryException e) {
      return new JsonText().text("invalid", e.getMessage()).toString();
    }
    long bytes =
        request.hasWriteItem()
            ? request.getWriteItem().getSerializedSize() + WRITE_OVERHEAD_BYTES
            : 0;
    if (bytes > 0 && writtenBytes > 0 && writtenBytes + bytes > WRITE_BUDGET_BYTES) {
      // A smaller write must not overtake this one: scripts resume by counting.
      writtenBytes = WRITE_BUDGET_BYTES;
      return NOT_ACCEPTED;
    }
    Response response = scope.store().execute(request);
    if (response.getStatus() == 503) {
      // Thrown by the script, it would become a 400, which nobody retries.
      throw OrreryException.unavailable(response.getMessage());
    }
    if (response.getStatus() < 400) {
      writtenBytes += bytes;
    }
    return describe(response, request.hasQuery() || request.hasReadFeed());
  }

  static String describe(Response response, boolean isPage) {
    JsonText answer = new JsonText().number("status", response.getStatus());
    if (response.getStatus() >= 400) {
      answer.text("message", response.getMessage());
    } else if (isPage) {
      String items =
          response.getItemsList().stream()
              .map(ByteString::toStringUtf8)
              .collect(joining(",", "[", "]"));
      answer.json("body", items).text("continuation", response.getContinuation());
    } else if (!response.getBody().isEmpty()) {
      answer.json("body", response.getBody().toStringUtf8());
    }
    return answer.toString();
  }
}
