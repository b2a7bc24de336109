package io.orrery.deploy.chaos;

import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a run leaves its files. */
final class Destination {
  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "A new or empty folder for the results (default: orrery-runs/DATE-TIME).")
  @Nullable Path folder;

  Path folder() {
    if (folder == null) {
      LocalDateTime now = LocalDateTime.now(ZoneId.systemDefault());
      folder = Path.of("orrery-runs", now.format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss")));
    }
    return folder;
  }
}
