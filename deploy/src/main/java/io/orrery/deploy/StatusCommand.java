package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.StatusText;
import io.orrery.deploy.status.StatusView;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Show regions, nodes, leaders, lag, and what each partition holds and costs.")
final class StatusCommand extends AdminCommand {
  @Override
  void run(OrreryClient client) throws IOException {
    StatusView status =
        StatusView.of(client.admin().status().execute(), client.admin().usage().execute());
    print(status, new StatusText(status).full());
  }
}
