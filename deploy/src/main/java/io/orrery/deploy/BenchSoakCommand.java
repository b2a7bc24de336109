package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.bench.Soak;
import io.orrery.chaos.cluster.ProcessCluster;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "soak",
    description = {
      "Run a mixed load at a fixed rate, and fail if memory, threads, open files or Raft logs grow.",
      "Starts one region of three node processes, unless --data or --endpoint names a running cluster."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class BenchSoakCommand implements Callable<Integer> {
  private static final int MAX_RATE = 10_000;

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "30m",
      description = "A short run is all warm-up, and shows growth (default: ${DEFAULT-VALUE}).")
  Duration duration;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "100",
      description = "Requests a second (default: ${DEFAULT-VALUE}).")
  int rate;

  /** The shape of the JSON output. */
  record Report(List<Soak.Sample> samples, List<Soak.Trend> trends) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rate < 1 || rate > MAX_RATE || duration.toSeconds() < 1) {
      throw new ParameterException(
          spec.commandLine(),
          "--rate must be from 1 to " + MAX_RATE + ", and --duration at least 1s");
    }
    if (cluster.data != null || cluster.endpoint != null) {
      return soak(cluster.builder());
    }
    try (ScratchFolder scratch = new ScratchFolder("orrery-soak")) {
      ProcessCluster nodes = Soak.startCluster(scratch.path());
      scratch.stopFirst(nodes::close);
      return soak(OrreryClient.builder(nodes.file()));
    }
  }

  private int soak(OrreryClient.Builder connection) throws IOException, InterruptedException {
    PrintWriter out = cluster.json ? spec.commandLine().getErr() : spec.commandLine().getOut();
    out.println(
        "seconds  requests  failed  resident MB  heap MB  threads  open files  Raft log MB  CPU seconds");
    List<Soak.Sample> samples =
        new Soak().run(connection, duration, rate, sample -> print(out, sample));
    List<Soak.Trend> trends = Soak.trends(samples);
    for (Soak.Trend trend : trends) {
      out.printf(
          Locale.ROOT,
          "%s: %s, with a peak of %.0f earlier and %.0f in the last third%n",
          trend.figure(),
          trend.flat() ? "flat" : "GROWING",
          trend.earlier(),
          trend.last());
    }
    if (cluster.json) {
      spec.commandLine()
          .getOut()
          .println(new ObjectMapper().writeValueAsString(new Report(samples, trends)));
    }
    long failures = samples.get(samples.size() - 1).failures();
    if (failures > 0 || !trends.stream().allMatch(Soak.Trend::flat)) {
      throw new IllegalStateException(
          failures > 0 ? failures + " requests failed" : "Not every figure stayed flat");
    }
    return 0;
  }

  private static void print(PrintWriter out, Soak.Sample sample) {
    out.printf(
        Locale.ROOT,
        "%7d %9d %7d %12.0f %8.0f %8d %11d %12.1f %12.0f%n",
        sample.seconds(),
        sample.requests(),
        sample.failures(),
        sample.residentMegabytes(),
        sample.heapMegabytes(),
        sample.threads(),
        sample.openFiles(),
        sample.raftLogMegabytes(),
        sample.cpuSeconds());
    out.flush();
  }
}
