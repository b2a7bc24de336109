package io.orrery.replication.raft;

import com.google.protobuf.CodedInputStream;
import io.orrery.replication.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts off a write that a power loss tore, which Ratis would take for corruption and refuse to
 * open.
 *
 * <p>A segment is preallocated with zeros, and a disk writes whole sectors. So an entry that fails
 * its checksum and has a sector of zeros was never synced, and neither it nor anything after it was
 * acknowledged. Any other damage is left for Ratis to report.
 */
final class TornTail {
  private static final Logger LOG = LoggerFactory.getLogger(TornTail.class);
  private static final int HEADER_BYTES = "RaftLog1".length();
  private static final int SECTOR_BYTES = 512;
  private static final int MAX_LENGTH_BYTES = 5;

  private TornTail() {}

  static void repair(Path logFolder) throws IOException {
    for (Path segment : Folders.list(logFolder)) {
      if (segment.getFileName().toString().startsWith("log_inprogress_")) {
        repairSegment(segment);
      }
    }
  }

  private static void repairSegment(Path segment) throws IOException {
    byte[] log = Files.readAllBytes(segment);
    int start = HEADER_BYTES;
    int end = start;
    while (start < log.length) {
      end = claimedEnd(log, start);
      if (!checksumHolds(log, start, end)) {
        break;
      }
      start = end;
    }
    if (!zeros(log, start, log.length) && hasZeroSector(log, start, end)) {
      LOG.warn("dropping an unfinished write at byte {} of {}", start, segment);
      try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
        file.truncate(start).force(true);
      }
    }
  }

  /** An entry is its length as a varint, that many bytes, and a checksum of both. */
  private static int claimedEnd(byte[] log, int start) {
    try {
      CodedInputStream input =
          CodedInputStream.newInstance(log, start, Math.min(MAX_LENGTH_BYTES, log.length - start));
      long length = input.readRawVarint64();
      boolean plausible = length > 0 && length <= 2L * RaftProfile.MAX_ENTRY_BYTES;
      return plausible
          ? start + input.getTotalBytesRead() + (int) length + Integer.BYTES
          : start + 1;
    } catch (IOException notALength) {
      return start + 1;
    }
  }

  private static boolean checksumHolds(byte[] log, int start, int end) {
    int checksumAt = end - Integer.BYTES;
    if (checksumAt <= start || end > log.length) {
      return false;
    }
    CRC32C checksum = new CRC32C();
    checksum.update(log, start, checksumAt - start);
    return (int) checksum.getValue() == ByteBuffer.wrap(log).getInt(checksumAt);
  }

  private static boolean hasZeroSector(byte[] log, int start, int end) {
    for (int from = start; from < Math.min(end, log.length); ) {
      int to = Math.min(log.length, (from / SECTOR_BYTES + 1) * SECTOR_BYTES);
      if (zeros(log, from, to)) {
        // A damaged length can reach into the unused zeros, past entries that were synced.
        return from == start || !holdsWholeEntry(log, start + 1, from);
      }
      from = to;
    }
    return false;
  }

  private static boolean holdsWholeEntry(byte[] log, int from, int to) {
    int used = to;
    while (used > from && log[used - 1] == 0) {
      used--;
    }
    for (int start = from; start < used; start++) {
      int end = claimedEnd(log, start);
      if (end >= used && end < used + Integer.BYTES && checksumHolds(log, start, end)) {
        return true;
      }
    }
    return false;
  }

  private static boolean zeros(byte[] log, int from, int to) {
    for (int i = from; i < to; i++) {
      if (log[i] != 0) {
        return false;
      }
    }
    return true;
  }
}
