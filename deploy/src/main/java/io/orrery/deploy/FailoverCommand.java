package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.RegionStatus;
import io.orrery.protocol.Policies;
import io.orrery.server.config.Spellings;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "failover",
    description = "Make a region the write region. Returns once it accepts writes.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class FailoverCommand extends AdminCommand {
  @Parameters(paramLabel = "REGION", description = "The new write region.")
  String region;

  @Option(
      names = "--force",
      description =
          "Do not wait for the old write region. Writes that it has not shipped are lost.")
  boolean force;

  @Override
  void run(OrreryClient client) throws IOException {
    if (force) {
      warning(client.admin().status().execute(), region)
          .ifPresent(spec.commandLine().getErr()::println);
    }
    printChanged(client.admin().failover(region, force).execute());
  }

  /** What forcing would put at risk. */
  static Optional<String> warning(ClusterStatus status, String region) {
    return status.getRegionsList().stream()
        .filter(known -> known.getName().equals(region) && !region.equals(status.getWriteRegion()))
        .findFirst()
        .flatMap(target -> warning(status, target));
  }

  private static Optional<String> warning(ClusterStatus status, RegionStatus target) {
    ConsistencyLevel level = status.getPolicy().getLevel();
    String loss =
        "Writes that have not left %s will be lost, and go to the conflicts feed when it returns."
            .formatted(status.getWriteRegion());
    if (Policies.needsMembership(level) && target.getMembership() != Membership.MEMBER) {
      return Optional.of(
          "Warning: %s is not a member, so forcing it voids the bound that %s puts on loss. %s"
              .formatted(target.getName(), Spellings.of(level), loss));
    }
    return level == ConsistencyLevel.STRONG ? Optional.empty() : Optional.of("Warning: " + loss);
  }
}
