package io.orrery.client;

import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation.Kind;
import io.orrery.proto.api.ScriptKind;

/** A container's stored procedures, triggers and user-defined functions. */
@CheckReturnValue
public final class Scripts {
  private final Transport transport;
  private final Container container;

  Scripts(Transport transport, Container container) {
    this.transport = transport;
    this.container = container;
  }

  /** Fails with 409 if a script of the same kind has the id. */
  public Operation<Script> create(Script script) {
    return store(request(Kind.CREATE, script.kind(), ""), script);
  }

  public Operation<Script> upsert(Script script) {
    Request.Builder request = request(Kind.CREATE, script.kind(), "");
    request.getScriptBuilder().setUpsert(true);
    return store(request, script);
  }

  /** Fails with 404 if there is no such script. */
  public Operation<Script> replace(Script script) {
    return store(request(Kind.REPLACE, script.kind(), script.id()), script);
  }

  public Operation<Script> read(ScriptKind kind, String id) {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        request(Kind.READ, kind, id),
        response -> Script.parse(kind, response.getBody()));
  }

  /** Yields the id. */
  public Operation<String> delete(ScriptKind kind, String id) {
    return new Operation<>(
        transport, Call.Kind.WRITE, request(Kind.DELETE, kind, id), response -> id);
  }

  public Feed<Script> list(ScriptKind kind) {
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        request(Kind.LIST, kind, ""),
        paged -> paged.getScriptBuilder().getOperationBuilder().getPageBuilder(),
        resource -> Script.parse(kind, resource));
  }

  private Operation<Script> store(Request.Builder request, Script script) {
    request.getScriptBuilder().getOperationBuilder().setBody(script.encode());
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        request,
        response -> Script.parse(script.kind(), response.getBody()));
  }

  private Request.Builder request(Kind action, ScriptKind kind, String id) {
    Request.Builder request = container.request();
    request.getScriptBuilder().setKind(kind).setId(id).getOperationBuilder().setKind(action);
    return request;
  }
}
