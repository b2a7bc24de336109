package io.orrery.server.monitoring;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.orrery.control.Census;
import io.orrery.engine.monitoring.NodeReading;
import io.orrery.engine.monitoring.ProcessVitals;
import io.orrery.engine.monitoring.Tally;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Vitals;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.peer.LinkReport;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * One scrape. The nodes count in plain adders, and a registry is filled from them each time:
 * requests pay for no meter, start-up loads none, and a region that has left leaves no series
 * behind. No label holds anything that a client has chosen.
 */
final class Metrics {
  private static final double[] BOUNDS_SECONDS =
      DoubleStream.concat(
              Tally.BOUNDS_MICROS.stream().mapToDouble(micros -> micros / 1e6),
              DoubleStream.of(Double.POSITIVE_INFINITY))
          .toArray();

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final HistogramSnapshot.Builder latency =
      HistogramSnapshot.builder()
          .name("orrery_request_duration_seconds")
          .help("From a request's arrival at the engine to its answer");

  private Metrics() {}

  /** In Prometheus's text format. */
  static String scrape(List<NodeReading> nodes) {
    Metrics metrics = new Metrics();
    try {
      metrics.process();
      for (NodeReading node : nodes) {
        Tags tags = Tags.of("node", node.node().getName(), "region", node.node().getRegion());
        node.requests().forEach(tally -> metrics.requests(tally, tags));
        metrics.standing(node, tags);
        metrics.replicas(node.census(), tags);
        metrics.storage(node.census().storage(), tags);
        metrics.lag(node.census().links(), tags);
      }
      // A Timer cannot be given counts that were taken elsewhere.
      metrics.registry.getPrometheusRegistry().register(metrics.latency::build);
      return metrics.registry.scrape();
    } finally {
      metrics.registry.close();
    }
  }

  private void process() {
    List.of(new JvmMemoryMetrics(), new FileDescriptorMetrics(), new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    Vitals.Builder vitals = ProcessVitals.read();
    gauge(
        "process.resident.memory.bytes",
        "Resident memory",
        Tags.empty(),
        vitals.getResidentBytes());
    gauge("process.threads", "Threads, native ones included", Tags.empty(), vitals.getThreads());
    counter("process.cpu.seconds", "Processor time", Tags.empty(), vitals.getCpuNanos() / 1e9);
  }

  private void requests(Tally tally, Tags node) {
    Tags tags = node.and("operation", tally.operation());
    tally
        .byStatus()
        .forEach(
            (status, count) ->
                counter(
                    "orrery.requests",
                    "Requests answered",
                    tags.and("status", status.toString()),
                    count));
    counter("orrery.request.units", "Request units charged", tags, tally.requestUnits());
    counter("orrery.throttles", "Operations refused with 429", tags, tally.throttles());
    Labels.Builder labels = Labels.builder();
    tags.forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
    latency.dataPoint(
        HistogramSnapshot.HistogramDataPointSnapshot.builder()
            .labels(labels.build())
            .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, tally.byLatency()))
            .sum(tally.nanos() / 1e9)
            .build());
  }

  private void standing(NodeReading node, Tags tags) {
    flag("orrery.node.ready", "Whether the node serves", tags, node.ready());
    flag(
        "orrery.node.leased", "Whether the control plane has lately answered", tags, node.leased());
    gauge(
        "orrery.epoch",
        "Rises with each failover or change of regions",
        tags,
        node.topology().getEpoch());
    for (Region region : node.topology().getRegionsList()) {
      Tags about = tags.and("of_region", region.getName());
      flag(
          "orrery.region.writes",
          "Whether a region is the write region",
          about,
          region.getName().equals(node.topology().getWriteRegion()));
      flag(
          "orrery.region.member",
          "Whether a region is a member",
          about,
          region.getMembership() == Membership.MEMBER);
    }
  }

  private void replicas(Census census, Tags tags) {
    gauge("orrery.replicas", "Open replicas of partitions", tags, census.replicas());
    gauge("orrery.replicas.leading", "Replicas that lead", tags, census.leading());
    gauge("orrery.replicas.leaderless", "Replicas that know no leader", tags, census.leaderless());
    gauge("orrery.replicas.lost", "Replicas that wait to be rebuilt", tags, census.lost());
    counter(
        "orrery.elections", "Elections won, apart from a group's first", tags, census.elections());
  }

  private void storage(Census.Storage storage, Tags tags) {
    gauge("orrery.items.bytes", "Items, as JSON", tags, storage.items());
    gauge("orrery.change.log.bytes", "Change logs, before compression", tags, storage.changeLog());
    gauge("orrery.store.bytes", "Files of items, indexes and change logs", tags, storage.store());
    gauge("orrery.raft.log.bytes", "Files of Raft logs", tags, storage.raftLog());
    gauge("orrery.deleted.bytes", "Files of deleted containers", tags, storage.deleted());
    gauge("orrery.disk.free.bytes", "Free space of the data folder's disk", tags, storage.free());
    gauge("orrery.disk.size.bytes", "Size of the data folder's disk", tags, storage.total());
    flag("orrery.disk.full", "Whether writes are refused for lack of space", tags, storage.full());
  }

  private void lag(List<LinkReport> links, Tags node) {
    links.stream()
        .collect(Collectors.groupingBy(LinkReport::getRegion))
        .forEach(
            (region, partitions) -> {
              Tags tags = node.and("of_region", region);
              gauge(
                  "orrery.region.lag.commits",
                  "Commits that a region lacks",
                  tags,
                  partitions.stream().mapToLong(LinkReport::getLagOps).sum());
              gauge(
                  "orrery.region.lag.seconds",
                  "Age of the oldest commit that a region lacks",
                  tags,
                  partitions.stream().mapToLong(LinkReport::getLagMillis).max().orElse(0) / 1e3);
            });
  }

  private void flag(String name, String help, Tags tags, boolean set) {
    gauge(name, help, tags, set ? 1 : 0);
  }

  private void gauge(String name, String help, Tags tags, Number value) {
    Gauge.builder(name, () -> value).description(help).tags(tags).register(registry);
  }

  private void counter(String name, String help, Tags tags, Number value) {
    Counter.builder(name)
        .description(help)
        .tags(tags)
        .register(registry)
        .increment(value.doubleValue());
  }
}
