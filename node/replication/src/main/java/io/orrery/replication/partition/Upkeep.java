package io.orrery.replication.partition;

import io.orrery.proto.log.Commit;
import io.orrery.proto.peer.PartitionReply.Redirect;
import io.orrery.protocol.History;
import io.orrery.protocol.PartitionProtocol;
import java.util.function.Supplier;

/** Logs the commits that no request asks for, one at a time, between the requests' own. */
final class Upkeep {
  private final long partition;
  private final PartitionProtocol protocol;
  private final Evaluator evaluator;
  private final Evaluator.View view;
  private final Supplier<Redirect> space;

  /** The evaluator reads applied state, so it is not asked until this much is applied. */
  private long settledAt;

  Upkeep(
      long partition,
      PartitionProtocol protocol,
      Evaluator evaluator,
      Evaluator.View view,
      Supplier<Redirect> space) {
    this.partition = partition;
    this.protocol = protocol;
    this.evaluator = evaluator;
    this.view = view;
    this.space = space;
  }

  void advance() {
    if (protocol.admitRetry() == Redirect.NOT_WRITE_REGION) {
      settledAt = 0;
    } else if (protocol.applied().getLsn() >= settledAt
        && protocol.admitWrite() == Redirect.NONE
        && History.epoch(protocol.applied()) >= protocol.tail().getRule().getWriterSince()
        && space.get() == Redirect.NONE) {
      Commit.Builder draft = evaluator.upkeep(partition, view);
      if (draft != null) {
        settledAt = protocol.append(draft).getLsn();
      }
    }
  }
}
