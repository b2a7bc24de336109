package io.orrery.deploy.status;

import com.google.common.base.Ascii;
import io.orrery.proto.api.KeyUsage;
import io.orrery.proto.api.PartitionUsage;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * What a physical partition holds, and has cost over the last 10 to 20 seconds.
 *
 * @param budget RU/s in each region; zero for no limit
 * @param shared whether that is the budget of all of its database's sharing containers
 * @param largestKeys in bytes, estimated from a sample
 */
public record UsageView(
    String database,
    String container,
    String rangeId,
    double budget,
    boolean shared,
    long items,
    long bytes,
    List<Key> largestKeys,
    List<Region> regions) {
  /** A partition key as JSON. */
  public record Key(String key, double amount) {}

  /** The hottest keys' amounts are RU/s. */
  public record Region(
      String name,
      double requestUnitsPerSecond,
      double throttlesPerSecond,
      List<Key> hottestKeys) {}

  static UsageView of(PartitionUsage usage) {
    return new UsageView(
        usage.getDatabase(),
        usage.getContainer(),
        usage.getRangeId(),
        usage.getBudget(),
        usage.getShared(),
        usage.getItems(),
        usage.getBytes(),
        keys(usage.getLargestKeysList()),
        usage.getRegionsList().stream()
            .map(
                region ->
                    new Region(
                        region.getRegion(),
                        region.getRequestUnitsPerSecond(),
                        region.getThrottlesPerSecond(),
                        keys(region.getHottestKeysList())))
            .toList());
  }

  /** One row for each partition, for its busiest region. */
  static TextTable table(List<UsageView> partitions) {
    TextTable table =
        new TextTable(
            "CONTAINER",
            "RANGE",
            "ITEMS",
            "BYTES",
            "LARGEST KEY",
            "BUSIEST IN",
            "RU/S",
            "429/S",
            "HOTTEST KEY");
    for (UsageView usage : partitions) {
      Region busiest =
          Collections.max(usage.regions(), Comparator.comparing(Region::requestUnitsPerSecond));
      table.add(
          usage.database() + "/" + usage.container(),
          usage.rangeId(),
          usage.items(),
          usage.bytes(),
          share(usage.largestKeys(), (double) usage.bytes()),
          busiest.name(),
          Math.round(busiest.requestUnitsPerSecond())
              + (usage.budget() == 0
                  ? ""
                  : " of " + Math.round(usage.budget()) + (usage.shared() ? " shared" : "")),
          Math.round(busiest.throttlesPerSecond()),
          share(busiest.hottestKeys(), busiest.requestUnitsPerSecond()));
    }
    return table;
  }

  private static String share(List<Key> keys, double whole) {
    return keys.isEmpty() || whole == 0
        ? "-"
        : Ascii.truncate(keys.get(0).key(), 32, "...")
            + " "
            + Math.round(100 * keys.get(0).amount() / whole)
            + "%";
  }

  private static List<Key> keys(List<KeyUsage> keys) {
    return keys.stream().map(key -> new Key(key.getKey(), key.getAmount())).toList();
  }
}
