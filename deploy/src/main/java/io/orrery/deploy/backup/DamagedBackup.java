package io.orrery.deploy.backup;

import java.io.IOException;
import java.nio.file.Path;

/** A file of a backup is not as it was written. */
final class DamagedBackup extends IOException {
  private static final long serialVersionUID = 1;

  DamagedBackup(Path file, String problem) {
    super("The backup is damaged: " + file + " " + problem);
  }
}
