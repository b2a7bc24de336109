package io.orrery.replication;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** File operations that must survive a power loss. */
public final class Folders {
  private Folders() {}

  public static List<Path> list(Path folder) throws IOException {
    return Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.of();
  }

  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  public static void sync(Path fileOrFolder) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrFolder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  public static void syncTree(Path folder) throws IOException {
    for (Path entry : list(folder)) {
      syncTree(entry);
    }
    if (Files.exists(folder)) {
      sync(folder);
    }
  }

  /** Renames in one step, and makes the rename durable. */
  public static void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(requireNonNull(to.toAbsolutePath().getParent()));
  }

  /** Leaves the old content or the new, whole, for its owner alone to read. */
  public static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.deleteIfExists(draft);
    Files.createFile(
        draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.write(draft, content);
    sync(draft);
    move(draft, file);
  }
}
