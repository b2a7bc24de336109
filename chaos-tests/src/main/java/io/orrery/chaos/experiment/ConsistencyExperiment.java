package io.orrery.chaos.experiment;

import static io.orrery.chaos.experiment.Results.figure;
import static io.orrery.chaos.report.RunReport.millis;

import com.google.common.math.Quantiles;
import io.orrery.chaos.check.Staleness;
import io.orrery.chaos.check.Staleness.Lag;
import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.cluster.Patience;
import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.cluster.Venue;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.report.Chart;
import io.orrery.chaos.run.OutputFolder;
import io.orrery.chaos.run.Plan;
import io.orrery.chaos.store.OrreryStore;
import io.orrery.chaos.store.Store;
import io.orrery.chaos.workload.Load;
import io.orrery.chaos.workload.Workload;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * What each level costs in latency and gives in freshness, as the distance between regions grows.
 * One cluster serves throughout: its level and its links are changed while it runs.
 */
public final class ConsistencyExperiment {
  private static final int KEYS = 5;
  private static final double WRITE_SHARE = 0.3;

  /** Run flat out, or the first level would pay for the JVMs' compiling. */
  private static final Duration WARM_UP = Duration.ofSeconds(15);

  private static final int WARM_UP_RATE = 20_000;
  private static final List<Integer> PERCENTILES = List.of(0, 10, 25, 50, 60, 70, 80, 90, 95, 99);
  private static final String ROUND_TRIP = "round trip between regions, ms";

  private final Topology topology;
  private final List<Duration> roundTrips;
  private final Duration each;
  private final int rate;
  private final String far;
  private final List<List<String>> rows = new ArrayList<>();
  private final Chart writeLatency = new Chart("Median write, ms", ROUND_TRIP);
  private final Chart readLatency;
  private final Chart staleShare;
  private final Chart staleness;
  private int rounds;

  /**
   * Measures for {@code each} at every level and round trip, at {@code rate} operations a second.
   */
  public ConsistencyExperiment(
      Topology topology, List<Duration> roundTrips, Duration each, int rate) {
    this.topology = topology;
    this.roundTrips = roundTrips.stream().distinct().sorted().toList();
    this.each = each;
    this.rate = rate;
    far = topology.regionNames().get(topology.regions().size() - 1);
    readLatency = new Chart("99th percentile read in " + far + ", ms", ROUND_TRIP);
    staleShare = new Chart("Stale reads in " + far + ", %", ROUND_TRIP);
    staleness =
        new Chart(
            "Staleness in " + far + ", ms",
            "percentile of reads, at a round trip of " + longest().toMillis() + " ms");
  }

  public Results run(Venue venue, Path folder, Consumer<String> progress)
      throws IOException, InterruptedException {
    venue.checkFits(topology);
    OutputFolder.claim(folder);
    try (Cluster cluster = venue.start(topology, false, folder.resolve(OutputFolder.CLUSTER));
        Operator operator = new Operator(cluster)) {
      operator.setUp(1);
      sample(cluster, operator, WARM_UP, WARM_UP_RATE);
      for (ConsistencyLevel level : Results.LEVELS) {
        operator.admin().configure(Configure.newBuilder().setLevel(level).build()).execute();
        for (Duration roundTrip : roundTrips) {
          progress.accept(Results.name(level) + " at " + roundTrip.toMillis() + " ms");
          setRoundTrip(operator, roundTrip);
          tabulate(Results.name(level), roundTrip, sample(cluster, operator, each, rate));
        }
      }
    }
    OutputFolder.discardData(folder);
    Map<String, Chart> charts = new LinkedHashMap<>();
    charts.put("write-latency", writeLatency);
    charts.put("read-latency", readLatency);
    charts.put("stale-reads", staleShare);
    charts.put("staleness", staleness);
    List<String> header =
        List.of(
            "level",
            "rtt ms",
            "region",
            "reads",
            "read p50 ms",
            "read p99 ms",
            "write p50 ms",
            "write p99 ms",
            "stale %",
            "behind p90 ms",
            "behind p99 ms",
            "behind max writes");
    return new Results("The five levels compared", header, rows, charts);
  }

  private void setRoundTrip(Operator operator, Duration roundTrip)
      throws IOException, InterruptedException {
    operator.admin().heal().execute();
    List<String> regions = topology.regionNames();
    for (int index = 0; index < regions.size(); index++) {
      for (String other : regions.subList(0, index)) {
        Fault.Builder delay = Fault.newBuilder().setKind(Fault.Kind.DELAY).setA(other);
        delay.setB(regions.get(index)).setRoundTripMillis((int) roundTrip.toMillis());
        operator.admin().fault(delay.build()).execute();
      }
    }
    Optional<String> problem = Patience.await(Plan.DEFAULT_RECOVERY, operator::shortfall);
    if (problem.isPresent()) {
      throw new IOException("The cluster did not settle: " + problem.get());
    }
  }

  private History sample(Cluster cluster, Operator operator, Duration time, int pace)
      throws InterruptedException {
    // Keys of its own, so that this round reads nothing that an earlier one wrote.
    String prefix = "round" + rounds++ + "-";
    Workload workload =
        worker -> {
          worker.stayAtHome();
          String key = prefix + worker.random().nextInt(KEYS);
          if (worker.choosesToWrite(WRITE_SHARE)) {
            worker.write(key);
          } else {
            worker.read(key);
          }
        };
    Recorder recorder = new Recorder();
    Load.Shape shape =
        new Load.Shape(
            () -> workload, operator.partitions(), topology.regionNames(), List.of(), pace);
    try (Store store = new OrreryStore(cluster);
        Load load = new Load(shape, store, recorder, new Random(rounds))) {
      Thread.sleep(time.toMillis());
      load.finish();
    }
    return recorder.history();
  }

  private void tabulate(String level, Duration roundTrip, History history) {
    double across = (double) roundTrip.toMillis();
    // The first operations pay for connecting.
    long from = each.toNanos() / 10;
    List<Op> writes = history.where(op -> op.isWrite() && op.ok() && op.start() > from);
    List<Lag> all = Staleness.measure(history);
    List<String> regions = topology.regionNames();
    writeLatency.add(level, across, millis(writes, 50));
    for (String region : regions) {
      // By the asker's home, since a read may be forwarded. Processes are numbered by seat.
      List<Lag> lags =
          all.stream()
              .filter(lag -> lag.read().start() > from)
              .filter(lag -> lag.read().process() % regions.size() == regions.indexOf(region))
              .toList();
      List<Op> reads = lags.stream().map(Lag::read).toList();
      double stale = 100.0 * lags.stream().filter(lag -> lag.writes() > 0).count() / lags.size();
      rows.add(
          List.of(
              level,
              Long.toString(roundTrip.toMillis()),
              region,
              Integer.toString(reads.size()),
              figure(millis(reads, 50)),
              figure(millis(reads, 99)),
              figure(millis(writes, 50)),
              figure(millis(writes, 99)),
              figure(stale),
              figure(behind(lags, 90)),
              figure(behind(lags, 99)),
              Long.toString(lags.stream().mapToLong(Lag::writes).max().orElse(0))));
      if (region.equals(far)) {
        readLatency.add(level, across, millis(reads, 99));
        staleShare.add(level, across, stale);
        if (roundTrip.equals(longest())) {
          PERCENTILES.forEach(rank -> staleness.add(level, rank, behind(lags, rank)));
        }
      }
    }
  }

  private Duration longest() {
    return roundTrips.get(roundTrips.size() - 1);
  }

  private static double behind(List<Lag> lags, int percentile) {
    return lags.isEmpty()
        ? Double.NaN
        : Quantiles.percentiles()
            .index(percentile)
            .compute(lags.stream().mapToDouble(lag -> lag.nanos() / 1e6).toArray());
  }
}
