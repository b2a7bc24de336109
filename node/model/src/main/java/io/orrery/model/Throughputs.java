package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.math.LongMath;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.Throughput;
import java.math.RoundingMode;

/** The rules for provisioned throughput. */
public final class Throughputs {
  /** The most RU/s that one physical partition serves. */
  public static final int PARTITION_LIMIT = 10_000;

  public static final int MAX_SHARERS = 25;

  private static final int LEAST_MANUAL = 400;
  private static final int LEAST_AUTOSCALE = 1_000;
  private static final int MANUAL_PER_PARTITION = 6_000;

  private Throughputs() {}

  /** Reads autoscale settings, such as <code>{"maxThroughput": 4000}</code>. */
  public static Throughput autoscale(String settings) {
    JsonNode most =
        Definitions.read("The autoscale setting", ByteString.copyFromUtf8(settings))
            .path("maxThroughput");
    if (!most.isInt() || most.asInt() < 0) {
      throw badRequest("The autoscale setting needs a maxThroughput, as a whole number of RU/s.");
    }
    return Throughput.newBuilder()
        .setMode(Throughput.Mode.AUTOSCALE)
        .setRequestUnits(most.asInt())
        .build();
  }

  /** Throws a 400 for a throughput that cannot be provisioned. */
  public static void check(Throughput throughput) {
    long units = Integer.toUnsignedLong(throughput.getRequestUnits());
    switch (throughput.getMode()) {
      case MANUAL -> checkRange("Manual", units, LEAST_MANUAL, 100, MANUAL_PER_PARTITION);
      case AUTOSCALE -> checkRange("Autoscale", units, LEAST_AUTOSCALE, 1_000, PARTITION_LIMIT);
      case UNSPECIFIED, SERVERLESS, UNRECOGNIZED -> {
        if (units != 0) {
          throw badRequest("Request units can only be given for manual or autoscale throughput.");
        }
      }
    }
  }

  /** How many physical partitions a container starts with, given a checked throughput. */
  public static int partitions(Throughput throughput) {
    int each =
        throughput.getMode() == Throughput.Mode.MANUAL ? MANUAL_PER_PARTITION : PARTITION_LIMIT;
    return Math.max(1, (throughput.getRequestUnits() + each - 1) / each);
  }

  public static boolean isProvisioned(Throughput throughput) {
    return throughput.getMode() == Throughput.Mode.MANUAL
        || throughput.getMode() == Throughput.Mode.AUTOSCALE;
  }

  /** Whether a container with this throughput draws on its database's. */
  public static boolean isShared(Throughput throughput) {
    return throughput.getMode() == Throughput.Mode.UNSPECIFIED;
  }

  public static Throughput ofNewContainer(Throughput asked, Throughput database) {
    if (!isShared(asked) || isProvisioned(database)) {
      return asked;
    }
    return database.getMode() == Throughput.Mode.SERVERLESS
        ? database
        : Throughput.newBuilder()
            .setMode(Throughput.Mode.MANUAL)
            .setRequestUnits(LEAST_MANUAL)
            .build();
  }

  /** The least that throughput of a mode may be set to, after a peak and with this much stored. */
  public static int floor(Throughput.Mode mode, int peak, long bytes) {
    boolean manual = mode == Throughput.Mode.MANUAL;
    long needed =
        Math.max(
            LongMath.divide(peak, 100, RoundingMode.UP),
            LongMath.divide(bytes, 1L << 30, RoundingMode.UP));
    long steps = LongMath.divide(needed, 100, RoundingMode.UP);
    return (int)
        (manual ? Math.max(LEAST_MANUAL, 100 * steps) : Math.max(LEAST_AUTOSCALE, 1_000 * steps));
  }

  private static void checkRange(String mode, long units, int least, int step, int perPartition) {
    int most = perPartition * Limits.MAX_PARTITIONS;
    if (units < least || units > most || units % step != 0) {
      throw badRequest(
          "%s throughput must be from %s to %s RU/s in steps of %s, not %s."
              .formatted(mode, least, most, step, units));
    }
  }
}
