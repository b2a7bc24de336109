package io.orrery.replication.raft;

import java.io.IOException;
import java.nio.file.Path;

/** What a Raft group replicates. One thread applies and restores; another may checkpoint. */
public interface ReplicatedState extends AutoCloseable {
  /** A place in the Raft log. */
  record Entry(long term, long index) {}

  /** The index of the last entry that the state holds, or zero. */
  long appliedIndex();

  void apply(Entry entry, byte[] content);

  /** Writes the state durably into a new folder, and returns the last entry that it holds. */
  Entry checkpoint(Path folder) throws IOException;

  /** Replaces the state by a checkpoint, which it leaves unchanged. */
  void restore(Path folder) throws IOException;

  @Override
  void close();
}
