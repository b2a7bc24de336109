package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.bench.Api;
import io.orrery.bench.Bench;
import io.orrery.bench.BenchCluster;
import io.orrery.bench.BenchSettings;
import io.orrery.bench.Result;
import io.orrery.bench.Workload;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "bench",
    subcommands = BenchPausesCommand.class,
    description = {
      "Measure reads, writes, queries, transactions and the change feed.",
      "Starts one region of three node processes, unless --data or --endpoint names a running"
          + " cluster. ORRERY_JAVA_OPTS reaches the nodes."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class BenchCommand implements Callable<Integer> {
  private static final String ROW = "%-13s %9s %9s %8s %8s %9s %14s %14s %10s%n";

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      split = ",",
      description =
          "indexed-query, scan, write, read, strong-read (the default, as the account's level"
              + " allows), bulk, feed, full-feed, processor, patch, batch or procedure.")
  List<String> workloadNames = new ArrayList<>();

  @Option(
      names = "--interface",
      paramLabel = "NAME",
      defaultValue = "grpc",
      description = "grpc or rest (default: ${DEFAULT-VALUE}).")
  Api api;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      defaultValue = "64",
      description = "Operations in flight (default: ${DEFAULT-VALUE}).")
  int concurrency;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      defaultValue = "15s",
      description = "Unmeasured load before each workload (default: ${DEFAULT-VALUE}).")
  Duration warmup;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      defaultValue = "15s",
      description = "Measured load for each workload (default: ${DEFAULT-VALUE}).")
  Duration duration;

  @Option(
      names = "--seed",
      paramLabel = "N",
      defaultValue = "1",
      description = "Decides the documents and which are read (default: ${DEFAULT-VALUE}).")
  long seed;

  @Option(
      names = "--document-bytes",
      paramLabel = "N",
      defaultValue = "1024",
      description = "The size of a document (default: ${DEFAULT-VALUE}).")
  int documentBytes;

  @Option(
      names = "--items",
      paramLabel = "N",
      description =
          "Documents loaded first, for the reads (default: 50000, or 50 MB if that is fewer).")
  @Nullable Integer items;

  @Option(
      names = "--keep",
      paramLabel = "DIR",
      description = "Put the nodes' data and logs in this new folder, and leave them there.")
  @Nullable Path keep;

  /** The shape of the JSON output. */
  record Report(List<Result> results) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    BenchSettings settings;
    List<Workload> workloads;
    boolean running = cluster.data != null || cluster.endpoint != null;
    try {
      int loaded =
          items != null ? items : Math.max(1, 50_000 * 1024 / Math.max(1024, documentBytes));
      settings = new BenchSettings(api, concurrency, warmup, duration, seed, documentBytes, loaded);
      workloads = workloadNames.stream().map(Workload::named).toList();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage());
    }
    if (running && keep != null) {
      throw new ParameterException(
          spec.commandLine(), "--keep does not go with --data or --endpoint");
    }
    print(running ? onRunningCluster(settings, workloads) : onOwnCluster(settings, workloads));
    return 0;
  }

  private List<Result> onRunningCluster(BenchSettings settings, List<Workload> workloads)
      throws IOException, InterruptedException {
    try (OrreryClient client = cluster.connect()) {
      return new Bench(client, settings, List.of(), this::log).run(workloads);
    }
  }

  private List<Result> onOwnCluster(BenchSettings settings, List<Workload> workloads)
      throws IOException, InterruptedException {
    log("Starting one region of three nodes");
    try (ScratchFolder scratch = new ScratchFolder("orrery-bench")) {
      BenchCluster nodes = BenchCluster.start(keep == null ? scratch.path() : keep);
      scratch.stopFirst(nodes);
      log("Process ids: " + nodes.pids());
      try (OrreryClient client = OrreryClient.builder(nodes.file()).build()) {
        return new Bench(client, settings, nodes.processes(), this::log).run(workloads);
      }
    }
  }

  private void print(List<Result> results) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (cluster.json) {
      out.println(
          new ObjectMapper()
              .writerWithDefaultPrettyPrinter()
              .writeValueAsString(new Report(results)));
      return;
    }
    out.printf(Locale.ROOT, "%s, documents of %,d bytes%n", api, documentBytes);
    out.printf(
        ROW,
        "Workload",
        "in flight",
        "ops/s",
        "p50 ms",
        "p99 ms",
        "p99.9 ms",
        "server us/op",
        "client us/op",
        "server MB");
    for (Result result : results) {
      out.printf(
          ROW,
          result.workload(),
          figure(result.concurrency(), 0),
          figure(result.opsPerSecond(), 0),
          figure(result.latencyMillis().p50(), 2),
          figure(result.latencyMillis().p99(), 2),
          figure(result.latencyMillis().p999(), 2),
          figure(result.serverCpuMicrosPerOp(), 1),
          figure(result.clientCpuMicrosPerOp(), 1),
          figure(result.serverMemoryMegabytes(), 0));
    }
  }

  private static String figure(@Nullable Number value, int decimals) {
    return value == null
        ? "-"
        : String.format(Locale.ROOT, "%,." + decimals + "f", value.doubleValue());
  }

  private void log(String line) {
    spec.commandLine().getErr().println(line);
    spec.commandLine().getErr().flush();
  }
}
