package io.orrery.deploy.backup;

import com.google.common.base.Ascii;
import io.orrery.client.Container;
import io.orrery.client.Database;
import io.orrery.client.Key;
import io.orrery.client.Permission;
import io.orrery.model.Limits;
import io.orrery.proto.catalog.User;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Restores one database's users and permissions, and changes none that exists. */
record Grants(Database database, List<User> saved) {
  void createUsers() {
    saved.forEach(user -> database.user(user.getId()).createIfAbsent().execute());
  }

  /**
   * Grants on a container that is being restored what was granted on the one with a number. A
   * permission follows its container when that takes its final id.
   */
  void grant(int number, Container begun, String finalId) {
    for (User user : saved) {
      List<Permission> wanted = permissions(user, number, begun);
      if (wanted.isEmpty()) {
        continue;
      }
      io.orrery.client.User handle = database.user(user.getId()).createIfAbsent().execute();
      Set<String> taken = new HashSet<>();
      handle.permissions().stream().forEach(issued -> taken.add(issued.permission().id()));
      for (Permission each : wanted) {
        String id = each.id();
        for (int attempt = 1; !taken.add(id); attempt++) {
          String count = attempt == 1 ? "" : "-" + attempt;
          id =
              Ascii.truncate(each.id() + "-" + finalId, Limits.MAX_NAME_CHARS - count.length(), "~")
                  + count;
        }
        handle
            .grant(new Permission(id, each.writes(), each.container(), each.key(), each.item()))
            .execute();
      }
    }
  }

  private static List<Permission> permissions(User user, int number, Container begun) {
    return user.getPermissionsList().stream()
        .filter(each -> each.getContainer() == number)
        .map(
            each ->
                new Permission(
                    each.getId(),
                    each.getWrites(),
                    begun.id(),
                    each.hasKey() ? new Key(each.getKey()) : null,
                    each.getItem().isEmpty() ? null : each.getItem()))
        .toList();
  }
}
