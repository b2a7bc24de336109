package io.orrery.deploy;

import io.orrery.client.ClusterFile;
import io.orrery.deploy.demo.Tour;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = {
      "Take a tour of a temporary three-region cluster.",
      "It loads items, compares the five consistency levels, fails over and loses a region, and"
          + " exits non-zero if a promise is not kept."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class DemoCommand implements Callable<Integer> {
  private static final Duration MAX_WAN = Duration.ofMillis(300);

  @Spec CommandSpec spec;

  @Option(
      names = "--wan",
      paramLabel = "TIME",
      defaultValue = "100ms",
      description = "The simulated round trip between regions (default: ${DEFAULT-VALUE}).")
  Duration wan;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (wan.compareTo(MAX_WAN) > 0) {
      throw new ParameterException(
          spec.commandLine(), "--wan must be at most " + MAX_WAN.toMillis() + "ms");
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "Starting west, east and europe, with three nodes each and %d ms of round trip between them.%n",
        wan.toMillis());
    try (ScratchFolder scratch = new ScratchFolder("orrery-demo")) {
      LocalOptions options =
          LocalOptions.in(scratch.path())
              .regions(Tour.WEST, Tour.EAST, Tour.EUROPE)
              .nodes(3)
              .consistency(ConsistencyLevel.STRONG)
              .wan(wan)
              .freePorts();
      scratch.stopFirst(LocalCluster.start(options)::close);
      Tour.run(ClusterFile.read(scratch.path()), out);
    }
    out.printf("%nEvery promise was kept. './orrery up' starts a cluster that stays.%n");
    return 0;
  }
}
