package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.StatusView;
import io.orrery.proto.api.ClusterStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drain",
    description =
        "Move a node's replicas to the rest of its region, so that it can be stopped for good.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class DrainCommand extends AdminCommand {
  @Parameters(paramLabel = "NODE", description = "Its name.")
  String node;

  @Option(names = "--undo", description = "Let it hold replicas again.")
  boolean undo;

  @Override
  void run(OrreryClient client) throws IOException {
    ClusterStatus status =
        (undo ? client.admin().undrain(node) : client.admin().drain(node)).execute();
    print(
        StatusView.of(status, List.of()),
        node + (undo ? " may hold replicas again." : " holds no replica."));
  }
}
