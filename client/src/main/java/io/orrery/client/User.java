package io.orrery.client;

import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation.Kind;
import io.orrery.proto.api.Target;
import java.time.Duration;

/** A handle on one of a database's users. It is cheap and safe to share between threads. */
@CheckReturnValue
public final class User {
  private final Transport transport;
  private final Target target;
  private final int tokenSeconds;

  User(Transport transport, String database, String id) {
    this(transport, Target.newBuilder().setDatabase(database).setUser(id).build(), 0);
  }

  private User(Transport transport, Target target, int tokenSeconds) {
    this.transport = transport;
    this.target = target;
    this.tokenSeconds = tokenSeconds;
  }

  public String id() {
    return target.getUser();
  }

  /** A handle whose tokens last this long: an hour unless set, and a day at most. */
  public User withTokenLifetime(Duration lifetime) {
    if (lifetime.toSeconds() < 1) {
      throw new IllegalArgumentException("A token must last at least a second: " + lifetime);
    }
    return new User(transport, target, Ints.saturatedCast(lifetime.toSeconds()));
  }

  /** Fails with 409 if the id is taken. */
  public Operation<User> create() {
    return store(false);
  }

  /** Leaves a user that exists as it is. */
  public Operation<User> createIfAbsent() {
    return store(true);
  }

  /** Deletes the user and its permissions, which revokes their tokens, and yields its id. */
  public Operation<String> drop() {
    Request.Builder request = request();
    request.getUserBuilder().getOperationBuilder().setKind(Kind.DELETE);
    return new Operation<>(transport, Call.Kind.WRITE, request, response -> id());
  }

  /** Creates or replaces a permission. If that changes it, its earlier tokens are revoked. */
  public Operation<Permission.Issued> grant(Permission permission) {
    Request.Builder request = onPermission(Kind.CREATE, "");
    request
        .getPermissionBuilder()
        .setUpsert(true)
        .getOperationBuilder()
        .setBody(permission.encode(target.getDatabase()));
    return issuing(Call.Kind.WRITE, request);
  }

  public Operation<Permission.Issued> permission(String permissionId) {
    return issuing(Call.Kind.LOOKUP, onPermission(Kind.READ, permissionId));
  }

  public Feed<Permission.Issued> permissions() {
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        onPermission(Kind.LIST, ""),
        paged -> paged.getPermissionBuilder().getOperationBuilder().getPageBuilder(),
        Permission::parse);
  }

  /** Deletes a permission, which revokes its tokens, and yields its id. */
  public Operation<String> revoke(String permissionId) {
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        onPermission(Kind.DELETE, permissionId),
        response -> permissionId);
  }

  static Feed<User> all(Transport transport, String database) {
    Request.Builder request = new User(transport, database, "").request();
    request.getUserBuilder().getOperationBuilder().setKind(Kind.LIST);
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        request,
        paged -> paged.getUserBuilder().getOperationBuilder().getPageBuilder(),
        resource -> new User(transport, database, Json.DEFAULT.tree(resource).path("id").asText()));
  }

  private Operation<User> store(boolean upsert) {
    Request.Builder request = request();
    request
        .getUserBuilder()
        .setUpsert(upsert)
        .getOperationBuilder()
        .setKind(Kind.CREATE)
        .setBody(Json.DEFAULT.encode(Json.MAPPER.createObjectNode().put("id", id())));
    return new Operation<>(transport, Call.Kind.WRITE, request, response -> this);
  }

  private Operation<Permission.Issued> issuing(Call.Kind kind, Request.Builder request) {
    return new Operation<>(
        transport, kind, request, response -> Permission.parse(response.getBody()));
  }

  private Request.Builder onPermission(Kind action, String permissionId) {
    Request.Builder request = request().setTokenSeconds(tokenSeconds);
    request
        .getPermissionBuilder()
        .setPermission(permissionId)
        .getOperationBuilder()
        .setKind(action);
    return request;
  }

  private Request.Builder request() {
    return Request.newBuilder().setTarget(target);
  }
}
