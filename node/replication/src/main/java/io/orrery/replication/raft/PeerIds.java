package io.orrery.replication.raft;

import io.orrery.proto.catalog.Replica;
import java.util.List;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * A replica is known to Raft by its node and its serial. A node that lost its disk gets new
 * serials, so it cannot vote a second time under an old identity.
 */
final class PeerIds {
  private PeerIds() {}

  static RaftPeerId of(Replica replica) {
    return RaftPeerId.valueOf(replica.getNode() + "~" + replica.getSerial());
  }

  static List<RaftPeer> peers(List<Replica> replicas) {
    return replicas.stream().map(r -> RaftPeer.newBuilder().setId(of(r)).build()).toList();
  }

  static String node(RaftPeerId id) {
    return id.toString().substring(0, id.toString().lastIndexOf('~'));
  }

  static long serial(RaftPeerId id) {
    return Long.parseLong(id.toString().substring(id.toString().lastIndexOf('~') + 1));
  }
}
