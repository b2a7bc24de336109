package io.orrery.engine;

import io.orrery.control.Catalog;
import io.orrery.proto.catalog.Container;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the container that a partition belongs to, in the node's copy of the catalog. */
final class PartitionRoutes {
  private record Known(long version, Map<Long, Route> byPartition) {}

  private final Supplier<Catalog> catalog;
  private volatile Known known = new Known(-1, Map.of());

  PartitionRoutes(Supplier<Catalog> catalog) {
    this.catalog = catalog;
  }

  /** Null once the container has been deleted. */
  @Nullable Route of(long partition) {
    Catalog latest = catalog.get();
    Known current = known;
    if (current.version() != latest.version()) {
      current = new Known(latest.version(), routes(latest, current));
      known = current;
    }
    return current.byPartition().get(partition);
  }

  private static Map<Long, Route> routes(Catalog catalog, Known before) {
    Map<Long, Route> routes = new HashMap<>();
    for (Container container : catalog.containers()) {
      Route old = before.byPartition().get(container.getPartitions(0).getId());
      Route route =
          old != null && old.container().getVersion() == container.getVersion()
              ? old
              : new Route(catalog.databaseOf(container), container);
      container.getPartitionsList().forEach(partition -> routes.put(partition.getId(), route));
    }
    return routes;
  }
}
