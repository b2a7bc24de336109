package io.orrery.deploy.status;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.server.config.Spellings;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The status for a person to read. */
public final class StatusText {
  private final StatusView status;
  private final boolean bounded;

  public StatusText(StatusView status) {
    this.status = status;
    bounded = status.consistency().equals(Spellings.of(ConsistencyLevel.BOUNDED_STALENESS));
  }

  /** The account's settings, on one line. */
  public String summary() {
    String bound =
        String.format(
            Locale.ROOT,
            " (K = %d commits, T = %d s)",
            status.maxStalenessOps(),
            status.maxStalenessSeconds());
    return "%s %s in epoch %s. %s%s, %s failover. Priorities: %s."
        .formatted(
            status.multiWrite() ? "Every region takes writes. The hub is" : "Writes go to",
            status.writeRegion(),
            status.epoch(),
            status.consistency(),
            bounded ? bound : "",
            status.failover(),
            status.regions().stream()
                .map(StatusView.Region::name)
                .collect(Collectors.joining(", ")));
  }

  public String full() {
    StringBuilder text = new StringBuilder(summary()).append('\n');
    if (!status.changeInProgress().isEmpty()) {
      text.append("Under way: ").append(status.changeInProgress()).append('\n');
    }
    if (!status.faults().isEmpty()) {
      text.append(faults(status.faults())).append('\n');
    }
    text.append('\n').append(regions()).append('\n').append(nodes());
    if (!status.partitions().isEmpty()) {
      text.append('\n').append(partitions()).append('\n').append(UsageView.table(status.usage()));
    }
    return text.toString();
  }

  public static String faults(List<FaultView> faults) {
    return faults.isEmpty()
        ? "No faults are in force."
        : faults.stream()
            .map(FaultView::describe)
            .collect(Collectors.joining(", ", "Faults in force: ", "."));
  }

  private TextTable regions() {
    TextTable table =
        new TextTable("REGION", "ROLE", "MEMBERSHIP", "HEALTH", "LAG (COMMITS)", "LAG (MS)");
    for (StatusView.Region region : status.regions()) {
      table.add(
          region.name(),
          role(region),
          region.membership(),
          region.healthy() ? "healthy" : "unreachable",
          region.lagOps(),
          againstT(region.lagMillis()));
    }
    return table;
  }

  private String role(StatusView.Region region) {
    boolean writer = region.name().equals(status.writeRegion());
    String role = status.multiWrite() ? (writer ? "hub" : "write") : (writer ? "write" : "read");
    return region.tentative() == 0 ? role : role + ", " + region.tentative() + " unconfirmed";
  }

  private TextTable nodes() {
    TextTable table = new TextTable("NODE", "REGION", "ROLE", "REPLICAS", "STATE");
    for (StatusView.Node node : status.nodes()) {
      table.add(
          node.name(),
          node.region().isEmpty() ? "-" : node.region(),
          node.role(),
          node.replicas(),
          (node.up() ? "up" : "down")
              + (node.draining() ? ", draining" : "")
              + (node.diskFull() ? ", disk full" : "")
              + (node.name().equals(status.controlLeader()) ? ", control leader" : "")
              + (node.lostSessions() > 0 ? ", lost sessions: " + node.lostSessions() : ""));
    }
    return table;
  }

  private TextTable partitions() {
    TextTable table =
        new TextTable(
            "CONTAINER", "RANGE", "REGION", "LEADER", "EPOCH", "LSN", "LAG (COMMITS)", "LAG (MS)");
    for (StatusView.Partition partition : status.partitions()) {
      for (StatusView.ReplicaSet set : partition.regions()) {
        table.add(
            partition.database() + "/" + partition.container(),
            partition.rangeId(),
            set.name(),
            (set.leader().isEmpty() ? "none" : set.leader())
                + (set.rebuilding() ? ", rebuilding" : ""),
            set.epoch(),
            set.lsn(),
            // K bounds each partition, so a region's sum is not set against it.
            against(set.lagOps(), status.maxStalenessOps()),
            againstT(set.lagMillis()));
      }
    }
    return table;
  }

  private String againstT(long lagMillis) {
    return against(lagMillis, status.maxStalenessSeconds() * 1000L);
  }

  private String against(long lag, long bound) {
    return bounded ? lag + " of " + bound : Long.toString(lag);
  }
}
