package io.orrery.bench;

/**
 * One workload on both systems.
 *
 * @param ratio Orrery's throughput over MongoDB's
 */
public record Comparison(Workload workload, double ratio, Result orrery, Result mongodb) {
  public static Comparison of(Result orrery, Result mongodb) {
    double ratio = orrery.opsPerSecond() / mongodb.opsPerSecond();
    return new Comparison(orrery.workload(), Math.round(ratio * 100) / 100.0, orrery, mongodb);
  }
}
