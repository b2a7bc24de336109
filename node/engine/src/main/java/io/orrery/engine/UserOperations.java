package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.orrery.control.Catalog;
import io.orrery.model.AccountKey;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.model.Permissions;
import io.orrery.model.ResourceIds;
import io.orrery.model.ResourceToken;
import io.orrery.model.Users;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.UserOperation;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Permission;
import io.orrery.proto.catalog.User;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Users and permissions. Every answer about a permission holds a fresh token, so none is given from
 * a copy of the catalog that may be behind.
 */
final class UserOperations {
  private static final Response DELETED = Response.newBuilder().setStatus(204).build();

  private final Supplier<Access> access;
  private final Routes routes;
  private final CatalogOperations changes;

  UserOperations(Supplier<Access> access, Routes routes, CatalogOperations changes) {
    this.access = access;
    this.routes = routes;
    this.changes = changes;
  }

  CompletableFuture<Response> user(Request request) {
    Target target = request.getTarget();
    ResourceOperation operation = request.getUser().getOperation();
    return switch (operation.getKind()) {
      case LIST ->
          read(
              catalog -> {
                Database database = catalog.requireDatabase(target, true);
                return CatalogOperations.list(
                        catalog.usersOf(database),
                        operation.getPage(),
                        User::getNumber,
                        Users::render)
                    .setOwnerRid(ResourceIds.database(database.getNumber()))
                    .build();
              });
      case READ -> read(catalog -> describe(catalog.requireUser(target, false), 200));
      case CREATE, REPLACE -> {
        String id = Users.parseId(operation.getBody());
        yield put(
            request,
            request.getUser(),
            catalog ->
                Users.find(catalog.usersOf(catalog.requireDatabase(target, true)), id, false)
                    .map(user -> describe(user, 200))
                    .orElseThrow(() -> Users.missing(id, false)));
      }
      case DELETE -> changes.change(request, changed -> completedFuture(DELETED));
      case UNRECOGNIZED -> throw badRequest("The operation on the user is not known.");
    };
  }

  CompletableFuture<Response> permission(Request request) {
    Target target = request.getTarget();
    UserOperation asked = request.getPermission();
    Issuer issuer = new Issuer(request);
    return switch (asked.getOperation().getKind()) {
      case LIST ->
          read(
              catalog -> {
                User user = catalog.requireUser(target, true);
                return CatalogOperations.list(
                        user.getPermissionsList(),
                        asked.getOperation().getPage(),
                        Permission::getNumber,
                        permission -> issuer.render(catalog, user, permission))
                    .setOwnerRid(Users.rid(user))
                    .build();
              });
      case READ ->
          read(catalog -> issuer.describe(catalog, asked.getPermission(), target.getByRid()));
      case CREATE, REPLACE -> {
        String id = Permissions.parseId(asked.getOperation().getBody());
        yield put(request, asked, catalog -> issuer.describe(catalog, id, false));
      }
      case DELETE -> changes.change(request, changed -> completedFuture(DELETED));
      case UNRECOGNIZED -> throw badRequest("The operation on the permission is not known.");
    };
  }

  /** What a query over users, or over one user's permissions, runs on. */
  List<ByteString> subjectOf(Request query, Catalog catalog) {
    if (query.getQuery().getSubject() == QueryOperation.Subject.USERS) {
      return catalog.usersOf(catalog.requireDatabase(query.getTarget(), true)).stream()
          .map(Users::render)
          .toList();
    }
    Issuer issuer = new Issuer(query);
    User user = catalog.requireUser(query.getTarget(), true);
    return user.getPermissionsList().stream()
        .map(permission -> issuer.render(catalog, user, permission))
        .toList();
  }

  private CompletableFuture<Response> read(Function<Catalog, Response> answer) {
    return routes.refreshed(catalog -> completedFuture(answer.apply(catalog)));
  }

  /** The function describes the resource, or throws if the catalog lacks it. */
  private CompletableFuture<Response> put(
      Request request, UserOperation asked, Function<Catalog, Response> describe) {
    boolean creates =
        asked.getOperation().getKind() == ResourceOperation.Kind.CREATE
            && !(asked.getUpsert() && exists(describe));
    return changes.change(
        request,
        changed ->
            completedFuture(
                describe.apply(changed).toBuilder().setStatus(creates ? 201 : 200).build()));
  }

  private boolean exists(Function<Catalog, Response> describe) {
    try {
      return describe.apply(access.get().catalog()).getStatus() == 200;
    } catch (OrreryException missing) {
      return false;
    }
  }

  private static Response describe(User user, int status) {
    return Response.newBuilder()
        .setStatus(status)
        .setBody(Users.render(user))
        .setEtag(Users.etag(user))
        .build();
  }

  /** Renders permissions, with tokens on the terms that one request asked for. */
  private final class Issuer {
    private final Target target;
    private final Access issuing = access.get();
    private final AccountKey key;
    private final long expires;

    Issuer(Request request) {
      target = request.getTarget();
      long seconds = Integer.toUnsignedLong(request.getTokenSeconds());
      if (seconds > Limits.MAX_TOKEN_LIFETIME.toSeconds()) {
        throw badRequest(
            "A token may last up to " + Limits.MAX_TOKEN_LIFETIME.toSeconds() + " seconds.");
      }
      expires =
          Instant.now().getEpochSecond()
              + (seconds == 0 ? Limits.DEFAULT_TOKEN_LIFETIME.toSeconds() : seconds);
      // By fingerprint rather than by slot, which may have been given another key since the check.
      key =
          issuing.keys().keys().stream()
              .filter(
                  held ->
                      held.signature().fingerprint().equals(request.getSigner().getFingerprint()))
              .findFirst()
              .orElseThrow(() -> OrreryException.unauthorized("The key has been revoked."));
    }

    Response describe(Catalog catalog, String id, boolean byRid) {
      User user = catalog.requireUser(target, true);
      Permission permission = Permissions.require(user, id, byRid);
      return Response.newBuilder()
          .setStatus(200)
          .setBody(render(catalog, user, permission))
          .setEtag(Permissions.etag(permission))
          .build();
    }

    ByteString render(Catalog catalog, User user, Permission permission) {
      Container container = catalog.containerOf(permission);
      return Permissions.render(
          user,
          permission,
          "dbs/" + catalog.databaseOf(container).getId() + "/colls/" + container.getId(),
          new ResourceToken(
                  user.getNumber(), permission.getNumber(), permission.getVersion(), expires)
              .sign(issuing.keys(), key));
    }
  }
}
