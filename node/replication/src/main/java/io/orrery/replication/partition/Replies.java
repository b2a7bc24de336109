package io.orrery.replication.partition;

import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;

/** Builds a replica's replies. */
public final class Replies {
  private Replies() {}

  public static PartitionReply redirect(Redirect why) {
    return PartitionReply.newBuilder().setRedirect(why).build();
  }
}
