package io.orrery.replication.partition;

import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.Position;
import io.orrery.protocol.History;

/**
 * A session may name positions in several epochs, since a later one does not vouch for an earlier.
 */
final class Sessions {
  static final Position NONE = Position.getDefaultInstance();

  private Sessions() {}

  /** The first position that the log lacks, or {@link #NONE}; lost ones may be passed over. */
  static Position firstUnmet(ReplicaState state, PartitionCall call, boolean excuseLost) {
    for (int i = 0; i < call.getSessionCount(); i++) {
      Position position = call.getSession(i);
      if (!History.contains(state, position)
          && !(excuseLost && History.discarded(state, position))) {
        return position;
      }
    }
    return NONE;
  }
}
