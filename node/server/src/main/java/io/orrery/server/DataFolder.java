package io.orrery.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.primitives.Ints;
import io.orrery.server.secrets.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A data folder that this process alone holds, in a format that it understands. */
public final class DataFolder implements AutoCloseable {
  static final int FORMAT = 1;
  static final String FORMAT_FILE = "orrery.format";
  private static final String LOCK_FILE = "orrery.lock";

  /** Closing any channel to a file drops the process's lock on it, so no second one is opened. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path realPath;
  private final FileChannel lock;

  private DataFolder(Path realPath, FileChannel lock) {
    this.realPath = realPath;
    this.lock = lock;
  }

  static boolean exists(Path folder) {
    return Files.exists(folder.resolve(FORMAT_FILE));
  }

  /**
   * Locks the folder, creating it if need be. A refusal leaves everything as it was.
   *
   * @param check the caller's own reasons to refuse. It runs under the lock if the folder has been
   *     used before, and otherwise before anything is created.
   */
  public static DataFolder lock(Path folder, Parallel.Step check) throws IOException {
    if (!exists(folder)) {
      check.run();
      return lock(folder);
    }
    DataFolder locked = lock(folder);
    try {
      check.run();
      return locked;
    } catch (IOException | RuntimeException e) {
      locked.close();
      throw e;
    }
  }

  private static DataFolder lock(Path folder) throws IOException {
    checkFormat(folder);
    PrivateFiles.createFolder(folder);
    Path realPath = folder.toRealPath();
    if (!HELD.add(realPath)) {
      throw new IOException("The data folder " + folder + " is already in use in this process");
    }
    FileChannel lock = null;
    try {
      lock = FileChannel.open(folder.resolve(LOCK_FILE), CREATE, WRITE);
      if (lock.tryLock() == null) {
        throw new IOException("The data folder " + folder + " is in use by another process");
      }
      if (!exists(folder)) {
        PrivateFiles.write(folder.resolve(FORMAT_FILE), FORMAT + "\n");
      }
      return new DataFolder(realPath, lock);
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      HELD.remove(realPath);
      throw e;
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(realPath);
    }
  }

  private static void checkFormat(Path folder) throws IOException {
    if (!exists(folder)) {
      return;
    }
    Path file = folder.resolve(FORMAT_FILE);
    Integer format = Ints.tryParse(Files.readString(file, ISO_8859_1).strip());
    if (format == null || format < 1) {
      throw new IOException(file + " is damaged: it should hold the data format's number");
    }
    if (format > FORMAT) {
      throw new IOException(
          "The data folder %s was written by a newer Orrery: its format is %d, and this one reads %d"
              .formatted(folder, format, FORMAT));
    }
  }
}
