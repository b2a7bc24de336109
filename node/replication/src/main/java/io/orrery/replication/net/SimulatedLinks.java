package io.orrery.replication.net;

import io.orrery.proto.api.Fault;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.NodeRole;
import io.orrery.proto.peer.FaultTable;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The round trip between regions, and the faults that an operator has injected. */
public final class SimulatedLinks {
  private final long wanNanos;
  private final boolean faultsAllowed;
  private volatile FaultTable table = FaultTable.getDefaultInstance();

  public SimulatedLinks(Duration wan, boolean faultsAllowed) {
    this.wanNanos = wan.toNanos();
    this.faultsAllowed = faultsAllowed;
  }

  public boolean faultsAllowed() {
    return faultsAllowed;
  }

  public FaultTable table() {
    return table;
  }

  /** Takes the table if it is newer than this node's. */
  public synchronized void adopt(FaultTable other) {
    if (faultsAllowed && other.getVersion() > table.getVersion()) {
      table = other;
    }
  }

  /** Whether the faults put a node in an outage. */
  public static boolean dropsClients(FaultTable faults, NodeInfo node) {
    for (int i = 0; i < faults.getFaultsCount(); i++) {
      Fault fault = faults.getFaults(i);
      if (fault.getKind() == Fault.Kind.OUTAGE && names(fault.getA(), node)) {
        return true;
      }
    }
    return false;
  }

  boolean drops(NodeInfo from, NodeInfo to) {
    FaultTable faults = table;
    for (int i = 0; i < faults.getFaultsCount(); i++) {
      if (drops(faults.getFaults(i), from, to)) {
        return true;
      }
    }
    return false;
  }

  long oneWayNanos(NodeInfo from, NodeInfo to) {
    long roundTrip = apart(from, to) ? wanNanos : 0;
    FaultTable faults = table;
    for (int i = 0; i < faults.getFaultsCount(); i++) {
      Fault fault = faults.getFaults(i);
      if (fault.getKind() == Fault.Kind.DELAY && (runs(fault, from, to) || runs(fault, to, from))) {
        roundTrip = TimeUnit.MILLISECONDS.toNanos(fault.getRoundTripMillis());
      }
    }
    return roundTrip / 2;
  }

  /** The account's gateway is in no region, and so near them all. */
  static boolean apart(NodeInfo one, NodeInfo other) {
    return !one.getRegion().isEmpty()
        && !other.getRegion().isEmpty()
        && !one.getRegion().equals(other.getRegion());
  }

  private static boolean drops(Fault fault, NodeInfo from, NodeInfo to) {
    boolean fromInside = names(fault.getA(), from);
    boolean toInside = names(fault.getA(), to);
    NodeInfo outside = fromInside ? to : from;
    return switch (fault.getKind()) {
      case CUT -> runs(fault, from, to) || runs(fault, to, from);
      case CUT_ONE_WAY -> runs(fault, from, to);
      // Clients still reach it, and so do the gateways that stand in front of it.
      case ISOLATE ->
          fromInside != toInside && (outside.getRole() != NodeRole.GATEWAY || apart(from, to));
      case OUTAGE -> fromInside != toInside;
      default -> false;
    };
  }

  private static boolean runs(Fault fault, NodeInfo from, NodeInfo to) {
    return names(fault.getA(), from) && names(fault.getB(), to);
  }

  private static boolean names(String place, NodeInfo node) {
    return place.equals(node.getName()) || place.equals(node.getRegion());
  }
}
