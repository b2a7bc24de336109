package io.orrery.control;

import io.orrery.replication.raft.RaftHost;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a node's replicas when its disk is full. It also keeps a reserve file, and gives that up if
 * something else takes the last of the space, so that replicas can still reopen, elect leaders and
 * serve reads, and containers can be deleted.
 */
final class DiskWatch {
  private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);
  private static final int MAX_RESERVE_BYTES = 8 << 20;
  private static final int BLOCK_BYTES = 64 << 10;

  private final RaftHost raft;
  private final Path folder;
  private final Path reserve;
  private final long needed;
  private final long reserveBytes;

  DiskWatch(RaftHost raft, Path folder, long minFreeBytes) {
    this.raft = raft;
    this.folder = folder;
    reserve = folder.resolve("reserve");
    needed = minFreeBytes;
    reserveBytes = Math.min(MAX_RESERVE_BYTES, minFreeBytes / 4);
  }

  void check() {
    long free = folder.toFile().getUsableSpace();
    // The margin keeps a node from flapping as its own writes use up what was freed.
    boolean full = free < (raft.diskFull() ? needed + needed / 4 : needed);
    if (full != raft.diskFull()) {
      LOG.warn(
          "{} has {} MB of disk left and {} writes",
          raft.network().self().getName(),
          free >> 20,
          full ? "refuses" : "again takes");
      raft.setDiskFull(full);
    }
    try {
      if (free < reserveBytes) {
        Files.deleteIfExists(reserve);
      } else if (!full
          && free - reserveBytes > needed
          && reserve.toFile().length() < reserveBytes) {
        fillReserve();
      }
    } catch (IOException e) {
      LOG.debug("cannot keep {} just now", reserve, e);
    }
  }

  // Random, so that a file system cannot compress it away.
  private void fillReserve() throws IOException {
    byte[] block = new byte[BLOCK_BYTES];
    try (OutputStream out = Files.newOutputStream(reserve)) {
      for (long written = 0; written < reserveBytes; written += block.length) {
        new SplittableRandom().nextBytes(block);
        out.write(block);
      }
    }
  }
}
