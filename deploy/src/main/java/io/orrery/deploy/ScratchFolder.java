package io.orrery.deploy;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** A temporary folder that goes away when it is closed, or when the command is interrupted. */
final class ScratchFolder implements Closeable {
  private final Path path;
  private final Closer closer = Closer.create();

  ScratchFolder(String prefix) throws IOException {
    path = Files.createTempDirectory(prefix);
    closer.register(() -> MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE));
    Runtime.getRuntime().addShutdownHook(new Thread(this::closeOnExit));
  }

  Path path() {
    return path;
  }

  /** Has something that writes to the folder stopped before the folder is removed. */
  synchronized void stopFirst(Closeable user) {
    closer.register(user);
  }

  @Override
  public synchronized void close() throws IOException {
    closer.close();
  }

  private void closeOnExit() {
    try {
      close();
    } catch (IOException e) {
      LoggerFactory.getLogger(ScratchFolder.class).warn("Cannot remove {}: {}", path, e.toString());
    }
  }
}
