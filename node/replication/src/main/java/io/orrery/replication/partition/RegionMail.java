package io.orrery.replication.partition;

import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.RegionMessage;
import io.orrery.protocol.ReplicaSets;
import io.orrery.replication.net.PeerNetwork;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Finds a partition's leader in another region: it is whichever replica was last heard from. */
final class RegionMail {
  private final PeerNetwork network;
  private final Supplier<Partition> partition;
  private final Map<String, String> lastHeard = new HashMap<>();

  RegionMail(PeerNetwork network, Supplier<Partition> partition) {
    this.network = network;
    this.partition = partition;
  }

  void heard(NodeInfo from) {
    lastHeard.put(from.getRegion(), from.getName());
  }

  void send(String region, RegionMessage message) {
    String leader = lastHeard.get(region);
    if (leader == null) {
      broadcast(region, message);
    } else {
      network.send(leader, Frame.newBuilder().setRegionMessage(message));
    }
  }

  void broadcast(String region, RegionMessage message) {
    ReplicaSets.in(partition.get(), region).stream()
        .flatMap(set -> ReplicaSets.all(set).stream())
        .map(Replica::getNode)
        .distinct()
        .forEach(node -> network.send(node, Frame.newBuilder().setRegionMessage(message)));
  }
}
