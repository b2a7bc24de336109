package io.orrery.chaos.cluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An ext4 image mounted on a folder, which can forget what was not synced. Needs Linux and root.
 */
final class LoopDisk {
  /** The image is sparse, so it takes only what is written. */
  private static final long BYTES = 4L << 30;

  private final Path image;
  private final Path folder;

  private LoopDisk(Path image, Path folder) {
    this.image = image;
    this.folder = folder;
  }

  static LoopDisk create(Path image, Path folder) throws IOException, InterruptedException {
    try {
      if (!Commands.run("id", "-u").equals("0")) {
        throw new IOException("this is not root");
      }
      Commands.run("xfs_io", "-V");
    } catch (IOException e) {
      throw new IOException(
          "Power loss needs Linux, root, and xfs_io from xfsprogs: " + e.getMessage(), e);
    }
    try (RandomAccessFile file = new RandomAccessFile(Files.createFile(image).toFile(), "rw")) {
      file.setLength(BYTES);
    }
    Commands.run("mkfs.ext4", "-q", "-E", "lazy_journal_init=1", image.toString());
    LoopDisk disk = new LoopDisk(image.toRealPath(), Files.createDirectories(folder).toRealPath());
    disk.mount();
    return disk;
  }

  /** Call it once nothing has a file open. Returns whether an unsynced test file was lost. */
  boolean losePower() throws IOException, InterruptedException {
    // The next command stops whichever file system holds the folder, so be sure that it is ours.
    String device = Commands.run("findmnt", "-n", "-o", "SOURCE", "-M", folder.toString());
    String backing = Commands.run("losetup", "-n", "-O", "BACK-FILE", device);
    if (!Files.isSameFile(Path.of(backing), image)) {
      throw new IOException(folder + " is not mounted from " + image);
    }
    Path canary = Files.writeString(folder.resolve("unsynced"), "lost with the power");
    // Without -f, this is EXT4_IOC_SHUTDOWN with NOLOGFLUSH.
    Commands.run("xfs_io", "-x", "-c", "shutdown", folder.toString());
    unmount();
    mount();
    try {
      boolean lost = Files.notExists(canary) || Files.size(canary) == 0;
      Files.deleteIfExists(canary);
      return lost;
    } catch (FileSystemException e) {
      throw new IOException(
          folder
              + " did not come back after losing power. A mount namespace that was made during the"
              + " run, such as a container engine's, may still hold it.",
          e);
    }
  }

  void unmount() throws IOException, InterruptedException {
    Commands.run("umount", folder.toString());
  }

  private void mount() throws IOException, InterruptedException {
    // Rare journal commits leave more unsynced, and so give a missing fsync less cover.
    Commands.run("mount", "-o", "loop,commit=60", image.toString(), folder.toString());
  }
}
