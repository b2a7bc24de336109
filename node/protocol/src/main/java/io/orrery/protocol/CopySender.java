package io.orrery.protocol;

import io.orrery.proto.log.CopyChunk;
import io.orrery.proto.log.StoredRecord;
import io.orrery.proto.peer.CopyOrder;
import java.util.List;

/** Cuts one whole copy of a partition into chunks. */
final class CopySender {
  private final Ledger.Copy source;
  private final long id;
  private final long fromLsn;
  private long index;
  private boolean finished;

  CopySender(Ledger.Copy source, long id, long fromLsn) {
    this.source = source;
    this.id = id;
    this.fromLsn = fromLsn;
  }

  long lsn() {
    return source.state().getLsn();
  }

  boolean finished() {
    return finished;
  }

  CopyOrder next() {
    List<StoredRecord> records = source.next(LeaderLog.ENTRY_BYTES / 2);
    CopyChunk.Builder chunk =
        CopyChunk.newBuilder().setId(id).setIndex(index++).addAllRecords(records);
    finished = records.isEmpty();
    if (finished) {
      chunk.setState(source.state());
    }
    return CopyOrder.newBuilder().setFromLsn(fromLsn).setChunk(chunk).build();
  }

  void close() {
    source.close();
  }
}
