package io.orrery.chaos.run;

import io.orrery.chaos.cluster.Topology;
import io.orrery.chaos.nemesis.Nemesis;
import java.io.IOException;
import java.util.List;
import java.util.Random;

/** Decides which faults strike when. The load runs for as long as it plays. */
public interface Schedule {
  /** Those that must be seen to take effect for the run to count. */
  List<Nemesis> nemeses();

  default void checkFits(Topology topology) {
    nemeses().forEach(nemesis -> nemesis.checkFits(topology));
  }

  void play(Stage stage, Random random) throws IOException, InterruptedException;
}
