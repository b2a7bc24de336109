package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.bench.BenchCluster;
import io.orrery.bench.SdkModesBench;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "modes",
    description = "Compare direct mode with gateway mode, through the official Java SDK.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class BenchModesCommand implements Callable<Integer> {
  private static final int MAX_CONCURRENCY = 1000;

  @Spec CommandSpec spec;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      defaultValue = "32",
      description = "Operations in flight (default: ${DEFAULT-VALUE}).")
  int concurrency;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      defaultValue = "20s",
      description = "Unmeasured load for each workload and mode (default: ${DEFAULT-VALUE}).")
  Duration warmup;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "12s",
      description = "Measured load for each workload and mode (default: ${DEFAULT-VALUE}).")
  Duration duration;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  /** The shape of the JSON output. */
  record Report(List<SdkModesBench.Figure> results) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (concurrency < 1 || concurrency > MAX_CONCURRENCY || duration.isZero()) {
      throw new ParameterException(
          spec.commandLine(),
          "--concurrency must be from 1 to " + MAX_CONCURRENCY + ", and --duration above zero");
    }
    List<SdkModesBench.Figure> figures;
    try (ScratchFolder scratch = new ScratchFolder("orrery-bench")) {
      spec.commandLine().getErr().println("Starting one region of three nodes");
      BenchCluster nodes = BenchCluster.start(scratch.path());
      scratch.stopFirst(nodes);
      figures = new SdkModesBench(concurrency, warmup, duration).run(nodes, scratch.path());
    }
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(new ObjectMapper().writeValueAsString(new Report(figures)));
      return 0;
    }
    out.printf(
        "%-12s %-8s %9s %8s %8s %13s %13s%n",
        "Workload", "mode", "ops/s", "p50 ms", "p99 ms", "server us/op", "client us/op");
    for (SdkModesBench.Figure figure : figures) {
      out.printf(
          Locale.ROOT,
          "%-12s %-8s %,9d %8.2f %8.2f %,13d %,13d%n",
          figure.workload(),
          figure.mode(),
          figure.opsPerSecond(),
          figure.p50Millis(),
          figure.p99Millis(),
          figure.serverCpuMicrosPerOp(),
          figure.clientCpuMicrosPerOp());
    }
    return 0;
  }
}
