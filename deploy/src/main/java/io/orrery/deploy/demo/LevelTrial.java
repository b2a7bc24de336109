package io.orrery.deploy.demo;

import static com.google.common.base.Verify.verify;

import com.google.common.math.Quantiles;
import io.orrery.client.Container;
import io.orrery.client.Session;
import io.orrery.proto.api.ConsistencyLevel;

/**
 * What one level costs and gives, seen by raising a counter in the write region and reading it in
 * another straight away.
 *
 * @param mostBehind the most writes that a read missed
 */
record LevelTrial(double writeMillis, double readMillis, int staleReads, int mostBehind) {
  static final int ROUNDS = 30;
  static final int MAX_STALENESS_OPS = 5;

  /** The counter must be at zero in the reading region. */
  static LevelTrial run(
      Container container, ConsistencyLevel level, Reading counter, String readRegion) {
    double[] writes = new double[ROUNDS];
    double[] reads = new double[ROUNDS];
    int stale = 0;
    int mostBehind = 0;
    for (int value = 1; value <= ROUNDS; value++) {
      long start = System.nanoTime();
      container.upsert(new Reading(counter.id(), counter.station(), value)).execute();
      long written = System.nanoTime();
      // The writer's token would make a bounded read wait too, and hide what the level allows.
      Container reader =
          level == ConsistencyLevel.SESSION ? container : container.inSession(new Session());
      int seen =
          reader
              .read(counter.id(), counter.key())
              .region(readRegion)
              .execute()
              .item()
              .as(Reading.class)
              .value();
      reads[value - 1] = (System.nanoTime() - written) / 1e6;
      writes[value - 1] = (written - start) / 1e6;
      verify(seen >= 0 && seen <= value, "A read saw %s, which was never written", seen);
      stale += seen < value ? 1 : 0;
      mostBehind = Math.max(mostBehind, value - seen);
    }
    return new LevelTrial(
        Quantiles.median().compute(writes), Quantiles.median().compute(reads), stale, mostBehind);
  }

  /** How many acknowledged writes the reader may miss. */
  static int allowedBehind(ConsistencyLevel level) {
    return switch (level) {
      case STRONG, SESSION -> 0;
      case BOUNDED_STALENESS -> MAX_STALENESS_OPS;
      default -> ROUNDS;
    };
  }
}
