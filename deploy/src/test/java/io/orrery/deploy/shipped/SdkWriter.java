package io.orrery.deploy.shipped;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.PartitionKey;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * An application of the official SDK, with no retries of its own. Given an endpoint, a prefix for
 * ids and a mode, it creates items and reads them back until its input ends, and prints each
 * outcome.
 */
final class SdkWriter {
  private SdkWriter() {}

  public static void main(String[] arguments) throws IOException {
    CosmosClientBuilder builder = new CosmosClientBuilder();
    CosmosClient client =
        (arguments[2].equals("direct") ? builder : builder.gatewayMode())
            .endpoint(arguments[0])
            .key(System.getenv("ORRERY_KEY"))
            .preferredRegions(List.of("west", "east", "europe"))
            .buildClient();
    Thread writer = new Thread(() -> write(client, arguments[1]));
    writer.setDaemon(true);
    writer.start();
    System.in.readAllBytes();
    System.exit(0);
  }

  private static void write(CosmosClient client, String prefix) {
    CosmosContainer items = client.getDatabase("app").getContainer("items");
    for (int number = 0; number < 1_000_000; number++) {
      String id = prefix + number;
      try {
        items.createItem(Map.of("id", id));
        System.out.println("acknowledged " + id);
        items.readItem(id, new PartitionKey(id), Map.class);
      } catch (CosmosException e) {
        System.out.printf("failed %s %d/%d%n", id, e.getStatusCode(), e.getSubStatusCode());
        System.err.println(e);
      }
    }
  }
}
