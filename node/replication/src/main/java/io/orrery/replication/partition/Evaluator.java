package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.storage.Records;
import org.jspecify.annotations.Nullable;

/** What an operation means. The engine supplies it; replication decides when and where it runs. */
public interface Evaluator {
  /** The applied state together with the leader's writes that are still on their way. */
  interface View {
    @Nullable Item item(ByteString epk, ByteString id);

    /** What has been applied, without the pending writes. */
    Records applied();

    /** The LSN that this request's commit will get. */
    long lsn();

    /** A number that no item of this partition has had. */
    long newItemNumber();

    long nowMillis();
  }

  /** Whether the operation changes anything, and so goes to {@link #evaluate}. */
  boolean writes(PartitionCall call);

  /**
   * Decides a write, once, on the write region's leader. The result has an outcome, and what to
   * change unless its status is 400 or above.
   */
  Commit.Builder evaluate(PartitionCall call, View view);

  /**
   * A commit that is due though no request asks for it, or null. The write region's leader asks
   * often, but only once the last such commit has been applied.
   */
  Commit.@Nullable Builder upkeep(long partition, View view);

  /** Reads from a replica. It may wait for the disk. */
  PartitionReply.Builder read(PartitionCall call, Records records);

  /** Like {@link #read}, but gives null rather than wait, so that an event loop can call it. */
  PartitionReply.@Nullable Builder readAtOnce(PartitionCall call, Records records);
}
