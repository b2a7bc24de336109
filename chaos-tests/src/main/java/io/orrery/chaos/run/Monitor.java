package io.orrery.chaos.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.orrery.chaos.cluster.Health;
import io.orrery.chaos.cluster.Operator;
import io.orrery.chaos.history.Recorder;
import io.orrery.chaos.report.RunReport.LagSample;
import io.orrery.client.OrreryException;
import io.orrery.proto.api.RegionStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Polls the cluster's status, for each region's lag and for changes of the write region. */
final class Monitor implements AutoCloseable {
  /** A new write region, and when it was first seen. */
  record Promotion(long time, String region) {}

  private static final long INTERVAL_MILLIS = 300;

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final List<LagSample> lags = new ArrayList<>();
  private final List<Promotion> promotions = new ArrayList<>();
  private final Operator operator;
  private final Recorder recorder;
  private Health latest;

  Monitor(Operator operator, Recorder recorder) {
    this.operator = operator;
    this.recorder = recorder;
    this.latest = operator.health();
    thread.scheduleWithFixedDelay(this::poll, 0, INTERVAL_MILLIS, MILLISECONDS);
  }

  /** Asks now. While the cluster gives no status, the answer is the last one that it gave. */
  Health poll() {
    try {
      return note(operator.health());
    } catch (OrreryException e) {
      return latest();
    }
  }

  synchronized Health latest() {
    return latest;
  }

  private synchronized Health note(Health health) {
    // A node that is cut off answers from what it last knew.
    if (health.status().getEpoch() < latest.status().getEpoch()) {
      return latest;
    }
    if (!health.status().getWriteRegion().equals(latest.status().getWriteRegion())) {
      promotions.add(new Promotion(recorder.now(), health.status().getWriteRegion()));
    }
    for (RegionStatus region : health.status().getRegionsList()) {
      lags.add(new LagSample(recorder.now(), region.getName(), region.getLagMillis()));
    }
    latest = health;
    return health;
  }

  synchronized List<LagSample> lags() {
    return List.copyOf(lags);
  }

  /** Returns those seen since the last call. */
  synchronized List<Promotion> takePromotions() {
    List<Promotion> taken = List.copyOf(promotions);
    promotions.clear();
    return taken;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
