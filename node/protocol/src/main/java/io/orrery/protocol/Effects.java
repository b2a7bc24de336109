package io.orrery.protocol;

import io.orrery.proto.log.Step;
import io.orrery.proto.peer.RegionMessage;
import java.util.List;

/** What a partition's leader asks of the world. None of these calls back before it returns. */
public interface Effects {
  /**
   * Appends one Raft entry. When it has been applied here, call {@link
   * PartitionProtocol#onApplied}; if it may not have been, close the protocol.
   */
  void propose(List<Step> steps);

  /**
   * Asks the followers whether this is still their leader; see {@link
   * PartitionProtocol#onConfirmed}.
   */
  void confirmLeadership();

  /** Sends to the replica of a region that was last heard from. */
  void send(String region, RegionMessage message);

  /** Sends to all of a region's replicas, of which only the leader answers. */
  void broadcast(String region, RegionMessage message);
}
