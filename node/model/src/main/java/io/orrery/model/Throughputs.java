package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.Throughput;

/** The rules for provisioned throughput. */
public final class Throughputs {
  private static final int MANUAL_PER_PARTITION = 6_000;
  private static final int AUTOSCALE_PER_PARTITION = 10_000;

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
      case MANUAL -> checkRange("Manual", units, 400, 100, MANUAL_PER_PARTITION);
      case AUTOSCALE -> checkRange("Autoscale", units, 1_000, 1_000, AUTOSCALE_PER_PARTITION);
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
        throughput.getMode() == Throughput.Mode.MANUAL
            ? MANUAL_PER_PARTITION
            : AUTOSCALE_PER_PARTITION;
    return Math.max(1, (throughput.getRequestUnits() + each - 1) / each);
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
