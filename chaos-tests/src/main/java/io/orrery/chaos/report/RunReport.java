package io.orrery.chaos.report;

import com.google.common.math.Quantiles;
import io.orrery.chaos.check.Finding;
import io.orrery.chaos.check.Verdict;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The page that tells how one history came about and what the checkers made of it.
 *
 * @param command what repeats the run
 */
public record RunReport(
    String title, String command, History history, List<Finding> findings, List<LagSample> lags) {
  /** How far a region trailed the write region at one moment, by the cluster's own status. */
  public record LagSample(long time, String region, long millis) {}

  private static final int MAX_BUCKETS = 240;
  private static final double MIN_BUCKET_SECONDS = 0.25;

  public void write(Path file) throws IOException {
    String verdict = Verdict.of(findings).word();
    Page page = new Page(verdict + ": " + title);
    page.add("h1", verdict, verdict + ": " + title).add("pre", command);
    page.table(
        List.of("Check", "Verdict", "Finding"),
        findings.stream()
            .map(one -> List.of(one.checker(), one.verdict().word(), one.explanation()))
            .toList());
    for (Finding finding : findings) {
      if (!finding.counterexample().isEmpty()) {
        page.add("h2", "Counterexample: " + finding.checker()).add("p", finding.explanation());
        page.drawing(Timeline.svg(finding, history));
      }
    }
    List<Op> faults = history.where(op -> op.process() == Op.NEMESIS);
    if (history.timed()) {
      page.add("h2", "Over time");
      for (Chart chart : charts()) {
        for (Op fault : faults) {
          chart.shade(fault.start() / 1e9, fault.end() / 1e9, fault.function(), what(fault));
        }
        page.chart(chart);
      }
    }
    if (!faults.isEmpty()) {
      page.add("h2", "Faults");
      page.table(
          List.of("Seconds", "Nemesis", "What it did", "Effect"),
          faults.stream()
              .map(op -> List.of(seconds(op), op.function(), what(op), op.note()))
              .toList());
    }
    page.write(file);
  }

  private List<Chart> charts() {
    List<Op> ops = history.where(Op::byClient);
    double seconds = ops.stream().mapToLong(Op::end).max().orElse(0) / 1e9;
    double width = Math.max(MIN_BUCKET_SECONDS, seconds / MAX_BUCKETS);
    List<List<Op>> buckets = new ArrayList<>();
    while (buckets.size() <= seconds / width) {
      buckets.add(new ArrayList<>());
    }
    ops.forEach(op -> buckets.get((int) Math.max(0, op.end() / 1e9 / width)).add(op));

    Chart throughput = new Chart("Operations a second", "seconds");
    Chart latency = new Chart("Latency, ms", "seconds").logarithmic();
    for (int index = 0; index < buckets.size(); index++) {
      double at = (index + 0.5) * width;
      List<Op> bucket = buckets.get(index);
      List<Op> answered =
          bucket.stream().filter(op -> op.ok() || op.outcome() == Outcome.REFUSED).toList();
      List<Op> reads = answered.stream().filter(op -> !op.isWrite()).toList();
      List<Op> writes = answered.stream().filter(Op::isWrite).toList();
      throughput.add("reads", at, reads.size() / width);
      throughput.add("writes", at, writes.size() / width);
      throughput.add("failed or unknown", at, (bucket.size() - answered.size()) / width);
      latency.add("read median", at, millis(reads, 50));
      latency.add("write median", at, millis(writes, 50));
      latency.add("99th percentile of all", at, millis(answered, 99));
    }
    if (lags.isEmpty()) {
      return List.of(throughput, latency);
    }
    Chart lag = new Chart("Lag behind the write region, ms", "seconds");
    lags.stream()
        .filter(sample -> sample.time() / 1e9 <= seconds)
        .forEach(sample -> lag.add(sample.region(), sample.time() / 1e9, (double) sample.millis()));
    return List.of(throughput, latency, lag);
  }

  /** A percentile of the operations' durations; not a number when there are none. */
  public static double millis(List<Op> ops, int percentile) {
    return ops.isEmpty()
        ? Double.NaN
        : Quantiles.percentiles()
            .index(percentile)
            .compute(ops.stream().mapToDouble(op -> (op.end() - op.start()) / 1e6).toArray());
  }

  private static String seconds(Op op) {
    return String.format(Locale.ROOT, "%.1f\u2013%.1f", op.start() / 1e9, op.end() / 1e9);
  }

  private static String what(Op fault) {
    return String.valueOf(fault.argument());
  }
}
