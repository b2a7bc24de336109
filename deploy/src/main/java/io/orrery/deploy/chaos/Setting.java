package io.orrery.deploy.chaos;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.chaos.cluster.ComposeCluster;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.run.Plan;
import io.orrery.proto.api.Policy;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that starts its own cluster and loads it. */
final class Setting {
  @Option(
      names = "--regions",
      split = ",",
      paramLabel = "NAME",
      hideParamSyntax = true,
      description = "The regions, by priority (default: west,east,europe).")
  @Nullable List<String> regions;

  @Option(
      names = "--nodes",
      split = ",",
      paramLabel = "N[,N]",
      hideParamSyntax = true,
      description =
          "Nodes in every region, or in each (default: 1, but 3 in the first if nodes are to fail).")
  @Nullable List<Integer> nodes;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Operations a second (default: ${DEFAULT-VALUE}).")
  int rate = Plan.Traffic.DEFAULT_RATE;

  @Mixin Platform platform = new Platform();

  Topology topology(int inFirstRegion, Policy policy, Duration wan) {
    if (platform.containers()) {
      checkArgument(regions == null && nodes == null, "--compose decides the regions and nodes");
      return new Topology(ComposeCluster.REGIONS, policy, wan);
    }
    List<String> names = Objects.requireNonNullElse(regions, List.of("west", "east", "europe"));
    List<Integer> sizes =
        names.stream().map(name -> name.equals(names.get(0)) ? inFirstRegion : 1).toList();
    return Topology.of(names, Objects.requireNonNullElse(nodes, sizes), policy, wan);
  }
}
