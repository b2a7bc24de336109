package io.orrery.replication.raft;

import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;

/** What a follower that is out of space still takes. */
final class FullDisk {
  private FullDisk() {}

  /**
   * Turns an append of data into a heartbeat, so that the leader is still heard and confirmed. One
   * that ends in a new leader's first entry stays whole: until that commits, nobody serves reads.
   */
  static AppendEntriesRequestProto lighten(AppendEntriesRequestProto request) {
    if (request.getEntriesList().stream().noneMatch(LogEntryProto::hasStateMachineLogEntry)) {
      return request;
    }
    LogEntryProto last = request.getEntries(request.getEntriesCount() - 1);
    return last.hasConfigurationEntry() && last.getIndex() > request.getLeaderCommit()
        ? request
        : request.toBuilder().clearEntries().build();
  }
}
