package io.orrery.bench;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Chooses among numbered documents with YCSB's skew: the nth most popular in proportion to n^-0.99.
 */
final class Zipf {
  private static final double EXPONENT = 0.99;

  /** A prime above any count, so multiplying by it shuffles the ranks. */
  private static final long SHUFFLE = 2_654_435_761L;

  private final double[] cumulative;

  Zipf(int count) {
    cumulative = new double[count];
    double sum = 0;
    for (int rank = 0; rank < count; rank++) {
      sum += Math.pow(rank + 1.0, -EXPONENT);
      cumulative[rank] = sum;
    }
  }

  long next(SplittableRandom random) {
    int found =
        Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
    return (found < 0 ? -found - 1 : found) * SHUFFLE % cumulative.length;
  }
}
