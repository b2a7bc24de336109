package io.orrery.deploy;

import com.google.common.base.Ascii;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.Database;
import io.orrery.client.OrreryClient;
import io.orrery.client.ThroughputInfo;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "throughput",
    description =
        "Show or change the RU/s of a container, or those that a database's containers share.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ThroughputCommand extends AdminCommand {
  record View(String mode, int requestUnits, int minimum, boolean pending) {}

  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", description = "The container.")
  @Nullable String container;

  @Mixin CapacityOptions capacity;

  @Override
  void run(OrreryClient client) throws IOException {
    Capacity next = capacity.chosen(this);
    ThroughputInfo info;
    if (container == null) {
      Database owner = client.database(database);
      info = (next == null ? owner.throughput() : owner.changeThroughput(next)).execute();
    } else {
      Container owner = client.container(database, container);
      info = (next == null ? owner.throughput() : owner.changeThroughput(next)).execute();
    }
    View view =
        new View(
            Ascii.toLowerCase(info.capacity().mode().name()),
            info.capacity().requestUnits(),
            info.minimum(),
            info.pending());
    print(
        view,
        "%d RU/s, %s. It may be lowered to %d.%s"
            .formatted(
                view.requestUnits(),
                view.mode(),
                view.minimum(),
                view.pending() ? " Partitions are splitting to serve it." : ""));
  }
}
