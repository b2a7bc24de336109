package io.orrery.chaos.run;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.orrery.chaos.cluster.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Keeps a run from mixing its files with another's, or replacing them. */
public final class OutputFolder {
  /** The subfolder for the nodes' configurations, logs and data. */
  public static final String CLUSTER = "cluster";

  private OutputFolder() {}

  /** Creates the folder, or checks that it is empty. */
  public static void claim(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
      if (files.findAny().isPresent()) {
        throw new IOException(folder + " is not empty; give --out a new folder");
      }
    }
  }

  /** Deletes the nodes' data, which is large and only of use in finding a bug. */
  public static void discardData(Path folder) throws IOException {
    Path data = folder.resolve(CLUSTER).resolve(ProcessCluster.DATA);
    if (Files.exists(data)) {
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
