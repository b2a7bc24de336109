package io.orrery.server.secrets;

import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.orrery.replication.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Files and folders that only their owner can read, from the moment they exist. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** A folder that exists keeps its permissions. */
  public static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
  }

  /** Leaves the old content or the new, whole, even after a power loss. */
  public static void write(Path file, String content) throws IOException {
    Path draft =
        Files.createTempFile(requireNonNull(file.toAbsolutePath().getParent()), "", ".new");
    try {
      Files.writeString(draft, content, WRITE, SYNC);
      Folders.move(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
