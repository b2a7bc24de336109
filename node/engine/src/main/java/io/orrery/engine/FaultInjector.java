package io.orrery.engine;

import io.orrery.control.CatalogCache;
import io.orrery.control.ControlAgent;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.AdminResponse;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Response;
import io.orrery.proto.peer.FaultTable;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.net.SimulatedLinks;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Changes the table of simulated faults, and hands it to every node. */
final class FaultInjector {
  private static final int MAX_FAULTS = 256;
  private static final int MAX_ROUND_TRIP_MILLIS = 60_000;
  private static final long DELIVERY_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final PeerNetwork network;
  private final CatalogCache cache;

  FaultInjector(ControlAgent agent) {
    network = agent.network();
    cache = agent.cache();
  }

  CompletableFuture<Response> inject(Fault fault) {
    if (!network.links().faultsAllowed()) {
      throw OrreryException.forbidden("Faults are turned off in this node's configuration.");
    }
    FaultTable table = record(fault);
    CompletableFuture<?>[] deliveries =
        network.knownNodes().stream()
            .map(
                node ->
                    network.call(
                        node.getName(), Frame.newBuilder().setFaults(table), DELIVERY_NANOS))
            .toArray(CompletableFuture<?>[]::new);
    // A node that is down asks for the table when it starts.
    return CompletableFuture.allOf(deliveries)
        .handle(
            (done, failure) ->
                Response.newBuilder()
                    .setStatus(200)
                    .setAdmin(AdminResponse.newBuilder().addAllFaults(table.getFaultsList()))
                    .build());
  }

  private synchronized FaultTable record(Fault fault) {
    FaultTable current = network.links().table();
    // The time orders tables made by different nodes, or before a restart.
    FaultTable.Builder next =
        FaultTable.newBuilder()
            .setVersion(Math.max(current.getVersion() + 1, System.currentTimeMillis()));
    if (fault.getKind() != Fault.Kind.HEAL) {
      check(fault);
      current.getFaultsList().stream()
          .filter(old -> !supersedes(fault, old))
          .forEach(next::addFaults);
      if (!fault.getLift()) {
        next.addFaults(fault);
      }
    }
    FaultTable table = next.build();
    if (table.getFaultsCount() > MAX_FAULTS) {
      throw OrreryException.badRequest("There may be up to " + MAX_FAULTS + " faults at a time.");
    }
    if (cache.catalog().nodes().stream()
        .allMatch(node -> SimulatedLinks.dropsClients(table, node))) {
      throw OrreryException.badRequest("That outage would leave no node to heal it through.");
    }
    network.links().adopt(table);
    return table;
  }

  private void check(Fault fault) {
    if (fault.getKind() == Fault.Kind.UNRECOGNIZED
        || Integer.toUnsignedLong(fault.getRoundTripMillis()) > MAX_ROUND_TRIP_MILLIS) {
      throw OrreryException.badRequest("The fault is not known, or its delay is over a minute.");
    }
    requirePlace(fault.getA());
    if (fault.getKind() != Fault.Kind.ISOLATE && fault.getKind() != Fault.Kind.OUTAGE) {
      requirePlace(fault.getB());
      if (fault.getA().equals(fault.getB())) {
        throw OrreryException.badRequest("A link needs two different ends.");
      }
    }
  }

  private void requirePlace(String place) {
    Set<String> places = new TreeSet<>();
    cache
        .catalog()
        .nodes()
        .forEach(node -> places.addAll(List.of(node.getName(), node.getRegion())));
    places.remove("");
    if (!places.contains(place)) {
      throw OrreryException.notFound(
          "There is no region or node '"
              + place
              + "'. There are "
              + String.join(", ", places)
              + ".");
    }
  }

  private static boolean supersedes(Fault fault, Fault old) {
    boolean sameWay = fault.getA().equals(old.getA()) && fault.getB().equals(old.getB());
    boolean otherWay = fault.getA().equals(old.getB()) && fault.getB().equals(old.getA());
    return fault.getKind() == old.getKind()
        && (sameWay || (otherWay && fault.getKind() != Fault.Kind.CUT_ONE_WAY));
  }
}
