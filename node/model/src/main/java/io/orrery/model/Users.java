package io.orrery.model;

import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.User;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A database's users, as Cosmos DB's JSON. */
public final class Users {
  private static final String SUBJECT = "The user";

  private Users() {}

  /** Checks a definition and returns its id, which is all that it holds. */
  public static String parseId(ByteString json) {
    return Definitions.id(SUBJECT, Definitions.read(SUBJECT, json));
  }

  public static Optional<User> find(List<User> users, String id, boolean byRid) {
    return users.stream().filter(user -> id.equals(byRid ? rid(user) : user.getId())).findFirst();
  }

  /** It is a 404/1003 if the user is the parent of what was asked for. */
  public static OrreryException missing(String id, boolean parent) {
    return new OrreryException(404, parent ? 1003 : 0, "There is no user '" + id + "'.");
  }

  public static ByteString render(User user) {
    return new JsonText()
        .text("id", user.getId())
        .text("_rid", rid(user))
        .text("_self", selfLink(user))
        .text("_etag", etag(user))
        .text("_permissions", "permissions/")
        .number("_ts", user.getTimestamp())
        .toBytes();
  }

  public static String etag(User user) {
    return Etags.ofResource(user.getNumber(), user.getVersion());
  }

  public static String rid(User user) {
    return ResourceIds.user(user.getDatabase(), user.getNumber());
  }

  static String selfLink(User user) {
    return "dbs/" + ResourceIds.database(user.getDatabase()) + "/users/" + rid(user) + "/";
  }

  /**
   * Leaves out the users of the databases that a change drops, and permissions on its containers.
   */
  public static List<User> surviving(Collection<User> users, CatalogChange change) {
    List<Integer> containers = change.getDroppedContainersList();
    return users.stream()
        .filter(user -> !change.getDroppedDatabasesList().contains(user.getDatabase()))
        .map(user -> containers.isEmpty() ? user : withoutPermissionsOn(user, containers))
        .toList();
  }

  private static User withoutPermissionsOn(User user, List<Integer> containers) {
    return user.toBuilder()
        .clearPermissions()
        .addAllPermissions(
            user.getPermissionsList().stream()
                .filter(permission -> !containers.contains(permission.getContainer()))
                .toList())
        .build();
  }
}
