package io.orrery.chaos.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's nodes live.
 *
 * @param home the distribution, which holds bin/orrery
 * @param composeFile the project's compose.yaml to run containers from, or null for processes
 */
public record Venue(Path home, @Nullable Path composeFile) {
  public boolean containers() {
    return composeFile != null;
  }

  /** Throws unless such a cluster can be started here. */
  public void checkFits(Topology topology) {
    if (composeFile != null) {
      checkArgument(Files.isRegularFile(composeFile), "%s is not a file", composeFile);
      checkArgument(
          topology.regions().equals(ComposeCluster.REGIONS),
          "with --compose the regions are west, east and europe, of 3 nodes each");
    }
  }

  /** Returns once every node is ready. The folder gets their configuration and logs. */
  public Cluster start(Topology topology, boolean loopDisks, Path folder)
      throws IOException, InterruptedException {
    return composeFile == null
        ? ProcessCluster.start(topology, ProcessCluster.Host.small(home, loopDisks), folder)
        : ComposeCluster.start(topology, composeFile, folder);
  }
}
