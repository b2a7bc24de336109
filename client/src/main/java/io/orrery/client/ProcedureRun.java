package io.orrery.client;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;

/**
 * One run of a stored procedure, which is one transaction. If the script throws (400), or is
 * stopped for time or memory (408/9002), nothing is applied.
 */
public final class ProcedureRun extends WriteOperation<ProcedureRun.Result, ProcedureRun> {
  private static final ByteString NULL = ByteString.copyFromUtf8("null");

  /**
   * What a run gave back.
   *
   * @param value the body that the script set for its response, or JSON's null
   * @param log what the script gave to {@code console.log}
   */
  public record Result(Item value, String log, String sessionToken, String region) {}

  ProcedureRun(Transport transport, Call.Scope scope, Request.Builder request) {
    super(transport, scope, request, response -> result(response, transport.settings().json()));
  }

  @Override
  ProcedureRun self() {
    return this;
  }

  private static Result result(Response response, Json json) {
    return new Result(
        new Item(response.getBody().isEmpty() ? NULL : response.getBody(), json),
        response.getScriptLog(),
        response.getSessionToken(),
        response.getRegion());
  }
}
