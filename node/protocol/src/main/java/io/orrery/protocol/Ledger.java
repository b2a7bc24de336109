package io.orrery.protocol;

import io.orrery.proto.log.Commit;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.log.StoredRecord;
import java.util.List;

/** A replica's applied records, as the protocol reads them. */
public interface Ledger {
  /** The first commits after an LSN: about {@code maxBytes} at most, but one if there is any. */
  List<Commit> firstCommitsAfter(long lsn, int maxBytes);

  /** Likewise the last ones, in log order. */
  List<Commit> lastCommitsAfter(long lsn, int maxBytes);

  /** Likewise the first ones in the outbox after a sequence number. */
  List<Commit> tentativeAfter(long sequence, int maxBytes);

  /** Starts reading everything but the change log and the outbox, as of now. */
  Copy openCopy();

  /** A consistent view of a replica, read in chunks. */
  interface Copy extends AutoCloseable {
    ReplicaState state();

    /** The next records, or none at the end. */
    List<StoredRecord> next(int maxBytes);

    @Override
    void close();
  }
}
