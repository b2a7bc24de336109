package io.orrery.deploy;

import io.orrery.client.Capacity;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that provision throughput. Include it with {@code @Mixin}. */
final class CapacityOptions {
  @Option(names = "--manual", paramLabel = "RU", description = "Set this many RU/s.")
  @Nullable Integer manual;

  @Option(names = "--autoscale", paramLabel = "RU", description = "Set this autoscale maximum.")
  @Nullable Integer autoscale;

  /** Null if neither is given. */
  @Nullable Capacity chosen(AdminCommand command) {
    command.checkUsage(
        manual == null || autoscale == null, "give --manual or --autoscale, not both");
    if (manual != null) {
      return Capacity.manual(manual);
    }
    return autoscale == null ? null : Capacity.autoscale(autoscale);
  }
}
