package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.control.ControlAgent;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.replication.net.PeerNetwork;
import io.orrery.replication.partition.PartitionReplica;
import io.orrery.replication.partition.Replies;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Reaches a partition's replicas, on this node or another, and remembers who leads. */
final class Peers {
  private static final int MAX_HINTS = 100_000;

  private final ControlAgent agent;
  private final PeerNetwork network;
  private final String self;
  private final Map<Long, String> leaders = new ConcurrentHashMap<>();

  Peers(ControlAgent agent) {
    this.agent = agent;
    network = agent.network();
    self = network.self().getName();
    network.onCall(
        Frame.BodyCase.PARTITION_CALL,
        (from, frame) ->
            local(frame.getPartitionCall()).thenApply(Frame.newBuilder()::setPartitionReply));
  }

  /** The best first guess: this node for a read that any replica may serve, or else the leader. */
  String firstChoice(long partition, ReplicaSet set, boolean needsLeader) {
    PartitionReplica local =
        set.getRegion().equals(network.self().getRegion()) ? agent.replica(partition) : null;
    if (local != null && !needsLeader) {
      return self;
    }
    String known = local != null ? local.leaderNode() : "";
    return known.isEmpty()
        ? leaders.getOrDefault(set.getGroup(), set.getReplicas(0).getNode())
        : known;
  }

  void noteLeader(ReplicaSet set, String node) {
    if (!node.equals(leaders.get(set.getGroup()))) {
      if (leaders.size() >= MAX_HINTS) {
        leaders.clear();
      }
      leaders.put(set.getGroup(), node);
    }
  }

  /** A local call has no timeout of its own, since a replica bounds every wait. */
  CompletableFuture<PartitionReply> call(String node, PartitionCall call, long timeoutNanos) {
    return node.equals(self)
        ? local(call)
        : network
            .call(node, Frame.newBuilder().setPartitionCall(call), timeoutNanos)
            .thenApply(Frame::getPartitionReply);
  }

  private CompletableFuture<PartitionReply> local(PartitionCall call) {
    PartitionReplica replica = agent.replica(call.getPartition());
    return replica == null
        ? completedFuture(Replies.redirect(Redirect.NOT_LEADER))
        : replica.execute(call);
  }
}
