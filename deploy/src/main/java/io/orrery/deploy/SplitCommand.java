package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.proto.api.PartitionStatus;
import io.orrery.proto.api.PartitionUsage;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "split", description = "Halve a physical partition while it serves.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class SplitCommand extends AdminCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "RANGE",
      description = "Its id, as status shows it (default: the largest).")
  @Nullable String range;

  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", required = true, description = "The container.")
  String container;

  @Override
  void run(OrreryClient client) throws IOException {
    // For a container that does not exist, the server has the better message.
    String chosen =
        range != null
            ? range
            : client.admin().usage().execute().stream()
                .filter(
                    partition ->
                        partition.getDatabase().equals(database)
                            && partition.getContainer().equals(container))
                .max(Comparator.comparing(PartitionUsage::getBytes))
                .map(PartitionUsage::getRangeId)
                .orElse("0");
    List<String> ranges =
        client
            .admin()
            .split(client.container(database, container), chosen)
            .execute()
            .getPartitionsList()
            .stream()
            .filter(
                partition ->
                    partition.getDatabase().equals(database)
                        && partition.getContainer().equals(container))
            .map(PartitionStatus::getRangeId)
            .toList();
    print(
        ranges,
        "Split range %s. The ranges are now %s.".formatted(chosen, String.join(", ", ranges)));
  }
}
