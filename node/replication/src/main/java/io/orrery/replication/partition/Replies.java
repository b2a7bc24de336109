package io.orrery.replication.partition;

import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;
import java.util.List;

/** Builds a replica's replies. */
public final class Replies {
  private Replies() {}

  public static PartitionReply redirect(Redirect why) {
    return PartitionReply.newBuilder().setRedirect(why).build();
  }

  /** Says what the session's token is to name. */
  static PartitionReply.Builder at(PartitionReply.Builder reply, ReplicaState state, long lsn) {
    Position position = History.position(state, lsn);
    List<Position> counters = History.counters(state, position.getEpoch());
    return (counters.isEmpty() ? reply : reply.addAllCounters(counters)).setPosition(position);
  }
}
