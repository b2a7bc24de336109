package io.orrery.engine;

import io.orrery.control.Catalog;
import io.orrery.model.Throughputs;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.replication.Monotonic;
import io.orrery.replication.Quotas;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds a partition in the node's copy of the catalog, and keeps its meter and budget. */
final class PartitionRoutes {
  private record Known(long version, Map<Long, Hosted> partitions, Map<Long, Budget> budgets) {}

  private final Supplier<Catalog> catalog;
  private final Quotas quotas;
  private final LongConsumer tellOthers;
  private volatile Known known = new Known(-1, Map.of(), Map.of());

  /** The last argument is given the id of a budget of which much has been spent. */
  PartitionRoutes(Supplier<Catalog> catalog, Quotas quotas, LongConsumer tellOthers) {
    this.catalog = catalog;
    this.quotas = quotas;
    this.tellOthers = tellOthers;
  }

  /** Null once the partition has been split or deleted. */
  @Nullable Hosted of(long partition) {
    return current().partitions().get(partition);
  }

  /** By the id of a partition, or the number of a database whose containers share one. */
  Map<Long, Budget> budgets() {
    return current().budgets();
  }

  private Known current() {
    Known current = known;
    return current.version() >= catalog.get().version() ? current : update();
  }

  private synchronized Known update() {
    Catalog latest = catalog.get();
    Known before = known;
    if (before.version() == latest.version()) {
      return before;
    }
    Known next = new Known(latest.version(), new HashMap<>(), new HashMap<>());
    for (Container container : latest.containers()) {
      Database database = latest.databaseOf(container);
      Hosted first = before.partitions().get(container.getPartitions(0).getId());
      Route route =
          first != null && first.route().container().equals(container)
              ? first.route()
              : new Route(database, container);
      for (Route.Range range : route.ranges()) {
        long id = range.partition().getId();
        Hosted old = before.partitions().get(id);
        Meter meter = old == null ? new Meter() : old.meter();
        boolean shared = Throughputs.isShared(container.getThroughput());
        double units =
            shared
                ? database.getThroughput().getRequestUnits()
                : Math.min(
                    Throughputs.PARTITION_LIMIT,
                    (double) container.getThroughput().getRequestUnits()
                        / container.getPartitionsCount());
        meter.drawOn(
            quotas.throttles() && units > 0
                ? budget(shared ? database.getNumber() : id, units, before, next)
                : null);
        next.partitions().put(id, new Hosted(route, range, meter, quotas));
      }
    }
    known = next;
    return next;
  }

  private Budget budget(long id, double units, Known before, Known next) {
    Budget budget =
        next.budgets()
            .computeIfAbsent(
                id,
                absent ->
                    before.budgets().containsKey(id)
                        ? before.budgets().get(id)
                        : new Budget(units, Monotonic.now(), () -> tellOthers.accept(id)));
    budget.setPerSecond(units);
    return budget;
  }
}
