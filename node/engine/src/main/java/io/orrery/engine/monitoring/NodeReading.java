package io.orrery.engine.monitoring;

import io.orrery.control.Census;
import io.orrery.control.ControlAgent;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Authority;
import io.orrery.replication.Monotonic;
import java.util.List;

/**
 * A node's state at one moment.
 *
 * @param leased whether the control plane has lately answered it
 */
public record NodeReading(
    NodeInfo node,
    boolean ready,
    boolean leased,
    Topology topology,
    Census census,
    List<Tally> requests) {
  public static NodeReading of(ControlAgent agent, RequestObserver observer, boolean ready) {
    Authority authority = agent.cache().authority();
    return new NodeReading(
        agent.network().self(),
        ready,
        authority.leaseUntil() > Monotonic.now(),
        authority.topology(),
        agent.census(),
        observer.tallies());
  }
}
