package io.orrery.chaos.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.FailoverMode;
import io.orrery.proto.api.Policy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a cluster is made of.
 *
 * @param regions by priority; the first takes writes
 * @param wan the simulated round trip between regions
 */
public record Topology(List<Region> regions, Policy policy, Duration wan) {
  private static final int MAX_NODES = 30;

  /** A region whose nodes are called name-1, name-2 and so on. */
  public record Region(String name, int size) {
    public Region {
      checkArgument(
          name.matches("[a-z][a-z0-9]{0,23}") && !name.matches("gateway|witness"),
          "'%s' cannot name a region: use lower-case letters and digits",
          name);
      checkArgument(size >= 1 && size <= MAX_NODES, "region %s cannot have %s nodes", name, size);
    }

    public List<String> nodes() {
      return IntStream.rangeClosed(1, size).mapToObj(number -> name + "-" + number).toList();
    }
  }

  public Topology {
    regions = List.copyOf(regions);
    checkArgument(!regions.isEmpty(), "a cluster needs a region");
    checkArgument(
        regions.stream().map(Region::name).distinct().count() == regions.size(),
        "a region is named twice");
    checkArgument(
        regions.stream().mapToInt(Region::size).sum() <= MAX_NODES,
        "at most %s nodes can run on one machine",
        MAX_NODES);
  }

  /** Takes one size for each region, or one for them all. */
  public static Topology of(List<String> names, List<Integer> sizes, Policy policy, Duration wan) {
    checkArgument(
        sizes.size() == 1 || sizes.size() == names.size(),
        "give one number of nodes, or one for each of the %s regions",
        names.size());
    return new Topology(
        IntStream.range(0, names.size())
            .mapToObj(index -> new Region(names.get(index), sizes.get(index % sizes.size())))
            .toList(),
        policy,
        wan);
  }

  public List<String> regionNames() {
    return regions.stream().map(Region::name).toList();
  }

  /** The data nodes. */
  public List<String> nodes() {
    return regions.stream().flatMap(region -> region.nodes().stream()).toList();
  }

  public Region regionOf(String node) {
    return regions.stream()
        .filter(region -> region.nodes().contains(node))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no node " + node));
  }

  /** Whether the cluster may change its write region without being told to. */
  public boolean failsOverByItself() {
    return policy.getFailover() == FailoverMode.BY_LEVEL
        ? policy.getLevel() == ConsistencyLevel.STRONG
        : policy.getFailover() == FailoverMode.AUTOMATIC;
  }
}
