package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A tmpfs of its own, which a test can fill. Mounting one needs root. */
final class SmallDisk implements AutoCloseable {
  private final Path folder;
  private final Path filler;

  /** Skips the test if the disk cannot be mounted. */
  SmallDisk(Path folder, int megabytes) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder);
    filler = folder.resolve("filler");
    assumeTrue(
        System.getProperty("os.name").equals("Linux")
            && succeeds(
                "mount",
                "-t",
                "tmpfs",
                "-o",
                "size=" + megabytes + "m",
                "orrery",
                folder.toString()),
        "a tmpfs cannot be mounted here: that takes Linux and root");
  }

  /** Takes all the space but this much. With none left, writes fail in the file system itself. */
  void fill(long bytesLeft) throws IOException {
    byte[] block = new byte[1 << 20];
    try (OutputStream out = Files.newOutputStream(filler)) {
      while (folder.toFile().getUsableSpace() > bytesLeft) {
        out.write(block);
      }
    } catch (IOException e) {
      assertThat(e).hasMessageContaining("No space left");
    }
  }

  void free() throws IOException {
    Files.delete(filler);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (!succeeds("umount", folder.toString())) {
      succeeds("umount", "--lazy", folder.toString());
      throw new AssertionError("files were left open in " + folder);
    }
  }

  private static boolean succeeds(String... command) throws IOException, InterruptedException {
    return new ProcessBuilder(command).start().waitFor() == 0;
  }
}
