package io.orrery.deploy.chaos;

import io.orrery.chaos.cluster.ProcessCluster;
import io.orrery.chaos.cluster.Venue;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a run's nodes are processes or containers. */
final class Platform {
  @Option(
      names = "--compose",
      paramLabel = "FILE",
      description = "Run the nodes in Docker, as a new project from this deploy/compose.yaml.")
  @Nullable Path composeFile;

  boolean containers() {
    return composeFile != null;
  }

  Venue venue() {
    return new Venue(ProcessCluster.home(), composeFile);
  }
}
