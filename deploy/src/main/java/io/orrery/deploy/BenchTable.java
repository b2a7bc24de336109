package io.orrery.deploy;

import io.orrery.bench.Comparison;
import io.orrery.bench.Result;
import io.orrery.deploy.status.TextTable;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A benchmark's results, for a terminal. */
final class BenchTable {
  private BenchTable() {}

  static String of(List<Result> results) {
    TextTable table =
        new TextTable(
            "Workload",
            "in flight",
            "ops/s",
            "p50 ms",
            "p99 ms",
            "p99.9 ms",
            "half-rate p99",
            "server us/op",
            "client us/op",
            "server MB");
    for (Result result : results) {
      table.add(
          result.workload(),
          figure(result.concurrency(), 0),
          rate(result),
          figure(result.latencyMillis().p50(), 2),
          figure(result.latencyMillis().p99(), 2),
          figure(result.latencyMillis().p999(), 2),
          figure(result.halfRateLatencyMillis().p99(), 2),
          figure(result.serverCpuMicrosPerOp(), 1),
          figure(result.clientCpuMicrosPerOp(), 1),
          figure(result.serverMemoryMegabytes(), 0));
    }
    return table.toString();
  }

  static String ratios(List<Comparison> comparisons) {
    TextTable table = new TextTable("Workload", "Orrery ops/s", "MongoDB ops/s", "ratio");
    for (Comparison pair : comparisons) {
      table.add(
          pair.workload(), rate(pair.orrery()), rate(pair.mongodb()), figure(pair.ratio(), 2));
    }
    return table.toString();
  }

  private static String rate(Result result) {
    return figure(result.opsPerSecond(), result.opsPerSecond() < 100 ? 1 : 0);
  }

  private static String figure(@Nullable Number value, int decimals) {
    return value == null
        ? "-"
        : String.format(Locale.ROOT, "%,." + decimals + "f", value.doubleValue());
  }
}
