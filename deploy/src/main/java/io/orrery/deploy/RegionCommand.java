package io.orrery.deploy;

import io.orrery.client.Admin;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "region",
    description = {
      "Add a region and wait until it has caught up, or remove one and delete its copy of the data.",
      "Under 'orrery up' its nodes are started and stopped for you. Otherwise start them first."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class RegionCommand extends AdminCommand {
  enum Action {
    ADD,
    REMOVE
  }

  @Parameters(index = "0", paramLabel = "ACTION", description = "add or remove.")
  Action action;

  @Parameters(index = "1", paramLabel = "REGION", description = "Its name.")
  String region;

  @Override
  void run(OrreryClient client) throws IOException {
    Admin admin = client.admin();
    printChanged(
        (action == Action.ADD ? admin.addRegion(region) : admin.removeRegion(region)).execute());
  }
}
