package io.orrery.control;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.model.OrreryException;
import io.orrery.model.Provision;
import io.orrery.model.Throughputs;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.catalog.Container;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds who owns provisioned throughput, and who draws on it. */
public final class Provisions {
  private Provisions() {}

  /** In order of creation. */
  public static List<Provision> all(Catalog catalog) {
    return Stream.concat(
            catalog.databases().stream().map(database -> new Provision(database, null)),
            catalog.containers().stream()
                .map(container -> new Provision(catalog.databaseOf(container), container)))
        .filter(provision -> Throughputs.isProvisioned(provision.throughput()))
        .sorted(Comparator.comparing(Provision::number))
        .toList();
  }

  /** By its _rid if that is given, or else by its owner. */
  public static Provision require(Catalog catalog, Target target, String rid) {
    if (!rid.isEmpty()) {
      return all(catalog).stream()
          .filter(provision -> provision.rid().equals(rid))
          .findFirst()
          .orElseThrow(() -> OrreryException.notFound("There is no offer '" + rid + "'."));
    }
    Container container =
        target.getContainer().isEmpty() ? null : catalog.requireContainer(target, false);
    Provision provision = new Provision(catalog.requireDatabase(target, false), container);
    if (!Throughputs.isProvisioned(provision.throughput())) {
      throw badRequest(
          container == null
              ? "The database has no shared throughput."
              : Throughputs.isShared(provision.throughput())
                  ? "The container shares its database's throughput."
                  : "The container is serverless.");
    }
    return provision;
  }

  public static Stream<Container> containers(Catalog catalog, Provision provision) {
    return provision.container() != null
        ? Stream.of(provision.container())
        : catalog.containersOf(provision.database()).stream()
            .filter(container -> Throughputs.isShared(container.getThroughput()));
  }

  /** Whether a container has too few partitions for the throughput that it draws on. */
  public static boolean needsSplit(Catalog catalog, Container container) {
    Throughput throughput =
        Throughputs.isShared(container.getThroughput())
            ? catalog.databaseOf(container).getThroughput()
            : container.getThroughput();
    return throughput.getRequestUnits()
        > container.getPartitionsCount() * Throughputs.PARTITION_LIMIT;
  }
}
