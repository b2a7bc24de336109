package io.orrery.chaos.nemesis;

import io.orrery.chaos.cluster.Topology;
import java.io.IOException;

/** One kind of fault. */
public record Nemesis(String name, Needs needs, Action action) {
  /** Breaks something, says how to undo that, and holds the fault until its effect is seen. */
  public interface Action {
    void strike(Strike strike) throws IOException, InterruptedException;
  }

  /** What a cluster must have for the fault to make sense. */
  public enum Needs {
    ONE_NODE(1, 1),
    THREE_NODES(1, 3),
    FOUR_NODES(1, 4),
    TWO_REGIONS(2, 1),
    THREE_REGIONS(3, 1);

    private final int regions;
    private final int nodes;

    Needs(int regions, int nodes) {
      this.regions = regions;
      this.nodes = nodes;
    }
  }

  public void checkFits(Topology topology) {
    if (topology.regions().size() < needs.regions) {
      throw new IllegalArgumentException(name + " needs " + needs.regions + " regions");
    }
    if (topology.regions().stream().allMatch(region -> region.size() < needs.nodes)) {
      throw new IllegalArgumentException(name + " needs a region of " + needs.nodes + " nodes");
    }
  }
}
