package io.orrery.control;

import com.google.common.hash.Hashing;
import io.orrery.replication.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** A file that holds one record, followed by its checksum. */
public final class ChecksummedFile {
  private ChecksummedFile() {}

  /** Leaves the old record or the new, whole. */
  public static void write(Path file, byte[] record) throws IOException {
    Folders.replace(
        file,
        ByteBuffer.allocate(record.length + Integer.BYTES)
            .put(record)
            .putInt(checksum(record))
            .array());
  }

  /** Empty if the file is damaged. */
  public static Optional<byte[]> read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    byte[] record = Arrays.copyOf(bytes, Math.max(0, bytes.length - Integer.BYTES));
    return record.length > 0 && checksum(record) == ByteBuffer.wrap(bytes).getInt(record.length)
        ? Optional.of(record)
        : Optional.empty();
  }

  private static int checksum(byte[] record) {
    return Hashing.crc32c().hashBytes(record).asInt();
  }
}
