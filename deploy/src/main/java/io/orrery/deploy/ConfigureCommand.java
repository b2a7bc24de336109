package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.proto.api.Configure;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "configure",
    description = "Change the default consistency, its bounds, or how the account fails over.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ConfigureCommand extends AdminCommand {
  @Mixin PolicyOptions policy;

  @Option(
      names = "--priorities",
      split = ",",
      paramLabel = "REGION",
      description = "Every region, in the order that automatic failover tries them.")
  List<String> priorities = List.of();

  @Override
  void run(OrreryClient client) throws IOException {
    Configure changes =
        policy.changes().addAllPriorities(priorities.stream().map(String::strip).toList()).build();
    checkUsage(!changes.equals(Configure.getDefaultInstance()), "Give a setting to change");
    printChanged(client.admin().configure(changes).execute());
  }
}
