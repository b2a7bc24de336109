package io.orrery.deploy.backup;

import io.orrery.proto.manifest.SavedContainer;
import io.orrery.proto.manifest.SavedDatabase;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to restore, and as what. Null stands for all, or for the same id.
 *
 * @param withoutTtl whether the new containers are to have time to live turned off
 */
public record Selection(
    @Nullable String database,
    @Nullable String container,
    @Nullable String as,
    boolean withoutTtl) {
  List<SavedDatabase> from(List<SavedDatabase> all) throws IOException {
    List<SavedDatabase> chosen =
        all.stream()
            .filter(saved -> database == null || saved.getDatabase().getId().equals(database))
            .map(this::narrow)
            .toList();
    if ((database != null && chosen.isEmpty())
        || (container != null && chosen.get(0).getContainersCount() == 0)) {
      throw new IOException(
          "The backup has no "
              + (container == null
                  ? "database " + database
                  : "container " + database + "/" + container));
    }
    return chosen;
  }

  String idOf(SavedContainer saved) {
    return as == null ? saved.getContainer().getId() : as;
  }

  private SavedDatabase narrow(SavedDatabase saved) {
    return saved.toBuilder()
        .clearContainers()
        .addAllContainers(
            saved.getContainersList().stream()
                .filter(each -> container == null || each.getContainer().getId().equals(container))
                .toList())
        .build();
  }
}
