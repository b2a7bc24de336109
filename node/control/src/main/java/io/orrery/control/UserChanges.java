package io.orrery.control;

import static io.orrery.control.ResourceChanges.requireMatch;

import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.model.Permissions;
import io.orrery.model.Users;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.UserOperation;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Permission;
import io.orrery.proto.catalog.User;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Turns a request on a user or a permission into a change of the catalog, or refuses it. */
final class UserChanges {
  private final Catalog catalog;
  private final Draft draft;
  private final ResourceChanges resources;
  private final long timestamp;

  UserChanges(Catalog catalog, Draft draft, long nowMillis) {
    this.catalog = catalog;
    this.draft = draft;
    resources = new ResourceChanges(catalog, draft, nowMillis);
    timestamp = TimeUnit.MILLISECONDS.toSeconds(nowMillis);
  }

  void user(Target target, UserOperation asked) {
    ResourceOperation operation = asked.getOperation();
    Database database = catalog.requireDatabase(target, true);
    List<User> users = catalog.usersOf(database);
    User named = creates(asked) ? null : catalog.requireUser(target, false);
    if (named != null && operation.getKind() == ResourceOperation.Kind.DELETE) {
      requireMatch(operation.getIfMatch(), Users.etag(named));
      draft.change().addDroppedUsers(named.getNumber());
      return;
    }
    String id = Users.parseId(operation.getBody());
    User namesake = Users.find(users, id, false).orElse(null);
    User current = creates(asked) && asked.getUpsert() ? namesake : named;
    if (namesake != null && !Objects.equals(namesake, current)) {
      throw taken("user", id);
    }
    if (current != null) {
      requireMatch(operation.getIfMatch(), Users.etag(current));
    }
    if (namesake == null) {
      User.Builder next =
          current == null
              ? User.newBuilder().setNumber(newNumber()).setDatabase(database.getNumber())
              : current.toBuilder();
      put(next.setId(id).setVersion(draft.change().getVersion()).setTimestamp(timestamp));
    }
  }

  void permission(Target target, UserOperation asked) {
    ResourceOperation operation = asked.getOperation();
    User user = catalog.requireUser(target, true);
    Permission named =
        creates(asked) ? null : Permissions.require(user, asked.getPermission(), target.getByRid());
    if (named != null && operation.getKind() == ResourceOperation.Kind.DELETE) {
      requireMatch(operation.getIfMatch(), Permissions.etag(named));
      draft
          .change()
          .addUsers(user.toBuilder().removePermissions(user.getPermissionsList().indexOf(named)));
      return;
    }
    Permission wanted = Permissions.parse(operation.getBody(), link -> containerOf(user, link));
    Permission namesake = Permissions.find(user, wanted.getId(), false).orElse(null);
    Permission current = creates(asked) && asked.getUpsert() ? namesake : named;
    if (namesake != null && !Objects.equals(namesake, current)) {
      throw taken("permission", wanted.getId());
    }
    Permission.Builder next =
        wanted.toBuilder().setVersion(draft.change().getVersion()).setTimestamp(timestamp);
    if (current == null) {
      put(user.toBuilder().addPermissions(next.setNumber(newNumber())));
      return;
    }
    requireMatch(operation.getIfMatch(), Permissions.etag(current));
    // An upsert is how applications get a fresh token, and must not revoke the earlier ones.
    if (!current.toBuilder().clearNumber().clearVersion().clearTimestamp().build().equals(wanted)) {
      put(
          user.toBuilder()
              .setPermissions(
                  user.getPermissionsList().indexOf(current), next.setNumber(current.getNumber())));
    }
  }

  private Container containerOf(User user, Target link) {
    Container container = catalog.container(link);
    if (container == null || container.getDatabase() != user.getDatabase()) {
      throw OrreryException.badRequest(
          "The permission's resource must be in a container of the user's own database.");
    }
    return container;
  }

  private void put(User.Builder changed) {
    User next = changed.build();
    User before = catalog.user(next.getNumber());
    int growth = next.getSerializedSize() - (before == null ? 0 : before.getSerializedSize());
    long all = catalog.whole().getUsersList().stream().mapToLong(User::getSerializedSize).sum();
    if (next.getPermissionsCount() > Limits.MAX_PERMISSIONS
        || all + growth > Limits.MAX_USERS_BYTES) {
      throw OrreryException.forbidden(
          "A user may have %d permissions, and the account %d MB of users and permissions."
              .formatted(Limits.MAX_PERMISSIONS, Limits.MAX_USERS_BYTES >> 20));
    }
    resources.requireRoom(growth);
    draft.change().addUsers(next);
  }

  private int newNumber() {
    return Math.toIntExact(draft.newId());
  }

  private static boolean creates(UserOperation asked) {
    return asked.getOperation().getKind() == ResourceOperation.Kind.CREATE;
  }

  private static OrreryException taken(String kind, String id) {
    return OrreryException.conflict("A %s with the id '%s' already exists.".formatted(kind, id));
  }
}
