package io.orrery.replication.partition;

import com.google.protobuf.ByteString;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.Item;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionReply;
import io.orrery.storage.Records;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an operation means. The engine supplies it; replication decides when and where it runs. */
public interface Evaluator {
  /** The applied state together with the leader's writes that are still on their way. */
  interface View {
    @Nullable Item item(ByteString epk, ByteString id);

    /** The places of the items that may have a term of a unique key. Some may have given it up. */
    List<ByteString> holdersOf(ByteString term);

    /** Whether the commit will be tentative. The view then shows the earlier tentative ones. */
    boolean tentative();

    /** Whether a script is at work on a logical partition, which nothing else may then change. */
    boolean isHeld(ByteString epk);

    /** What has been applied, without the pending writes. */
    Records applied();

    /** The LSN that this request's commit will get, or zero for a script or a tentative write. */
    long lsn();

    /** A number that no item of this partition has had, and that is not given again. */
    long newItemNumber();

    long nowMillis();
  }

  /** Whether the operation changes anything, and so goes to {@link #evaluate}. */
  boolean writes(PartitionCall call);

  /** Whether this node's catalog is as new as the sender's, as far as the call depends on it. */
  boolean knows(PartitionCall call);

  /** The effective keys of the logical partitions that a write may change. */
  List<ByteString> keysOf(PartitionCall call);

  /**
   * Decides a write, once, on the write region's leader. The result has an outcome, and what to
   * change, if anything. 429 and 503 are not outcomes: the sender may try again. A script is
   * evaluated on a thread of its own.
   */
  Commit.Builder evaluate(PartitionCall call, View view);

  /**
   * A commit that is due though no request asks for it, or null. The write region's leader asks
   * often, but only once the last such commit has been applied.
   *
   * @param inTouch whether the node has lately heard from the control plane
   */
  Commit.@Nullable Builder upkeep(long partition, View view, boolean inTouch);

  /**
   * The hub's verdict on a tentative commit: what to change and what to record as conflicts. Null
   * if it must wait.
   *
   * @param repeated another attempt at the same request has already been applied
   */
  Commit.@Nullable Builder judge(long partition, Commit tentative, boolean repeated, View view);

  /** Reads from a replica. It may wait for the disk. */
  PartitionReply.Builder read(PartitionCall call, Records records);

  /** Like {@link #read}, but gives null rather than wait, so that an event loop can call it. */
  PartitionReply.@Nullable Builder readAtOnce(PartitionCall call, Records records);
}
