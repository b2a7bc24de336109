package io.orrery.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One workload's measurements, warm-up left out. The servers' figures are summed over their
 * processes, and are null for a cluster that the benchmark did not start.
 *
 * @param halfRateLatencyMillis at a fixed half of {@code opsPerSecond}, from when each was due
 */
public record Result(
    Workload workload,
    @JsonProperty("interface") String api,
    int concurrency,
    int documentBytes,
    double seconds,
    long operations,
    double opsPerSecond,
    Latency latencyMillis,
    Latency halfRateLatencyMillis,
    @Nullable Double serverCpuMicrosPerOp,
    @Nullable Double clientCpuMicrosPerOp,
    @Nullable Long serverMemoryMegabytes) {

  /** From sending an operation to having checked its answer. */
  public record Latency(double p50, double p90, double p99, double p999, double max) {
    static Latency of(Histogram micros) {
      return new Latency(
          micros.getValueAtPercentile(50) / 1e3,
          micros.getValueAtPercentile(90) / 1e3,
          micros.getValueAtPercentile(99) / 1e3,
          micros.getValueAtPercentile(99.9) / 1e3,
          micros.getMaxValue() / 1e3);
    }
  }
}
