package io.orrery.model;

import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.User;
import java.util.Collection;
import java.util.List;

/** A database's users. */
public final class Users {
  private Users() {}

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
