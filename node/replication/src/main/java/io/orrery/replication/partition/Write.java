package io.orrery.replication.partition;

import io.orrery.proto.log.Outcome;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.proto.peer.PartitionReply.Redirect;
import java.util.concurrent.CompletableFuture;

/** A write that has reached the leader, and has yet to be answered. */
record Write(PartitionCall call, CompletableFuture<PartitionReply> reply, long arrivedAt) {
  void redirect(Redirect why) {
    reply.complete(Replies.redirect(why));
  }

  /** Answers with an evaluation's 429. */
  void throttle(Outcome refusal) {
    reply.complete(
        PartitionReply.newBuilder()
            .setRedirect(Redirect.THROTTLED)
            .setRetryAfterMillis(refusal.getRetryAfterMillis())
            .build());
  }
}
