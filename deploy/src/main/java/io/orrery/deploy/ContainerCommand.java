package io.orrery.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerInfo;
import io.orrery.client.ContainerSpec;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.importer.SingleObject;
import io.orrery.deploy.status.TextTable;
import io.orrery.model.Containers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "container",
    description = "Create, list, show or delete containers.",
    subcommands = {
      ContainerCommand.Create.class,
      ContainerCommand.ListAll.class,
      ContainerCommand.Show.class,
      ContainerCommand.Delete.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ContainerCommand {
  private static JsonNode definition(ContainerInfo container) throws IOException {
    return new ObjectMapper().readTree(container.definition());
  }

  private static String timeToLive(ContainerInfo container) {
    int seconds = container.defaultTtl().orElse(0);
    return seconds == 0 ? "off" : seconds < 0 ? "by item" : seconds + " s";
  }

  private abstract static class InDatabase extends AdminCommand {
    @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
    String database;
  }

  private abstract static class OnOne extends InDatabase {
    @Parameters(paramLabel = "ID", description = "The container.")
    String id;

    final String name() {
      return database + "/" + id;
    }
  }

  @Command(
      name = "create",
      description = {
        "Create a container, and its database if that is absent.",
        "It is serverless unless it is given throughput."
      })
  static final class Create extends OnOne {
    @Option(
        names = "--partition-key",
        paramLabel = "PATH",
        split = ",",
        required = true,
        description = "Such as /country, or up to three paths for a hierarchical key.")
    List<String> keyPaths = new ArrayList<>();

    @Mixin CapacityOptions capacity;

    @Option(names = "--shared", description = "Share the database's throughput.")
    boolean shared;

    @Option(
        names = "--ttl",
        paramLabel = "TIME",
        description = "Items expire this long after their last write, such as 7d.")
    @Nullable Duration ttl;

    @Option(
        names = "--unique-key",
        paramLabel = "PATH[,PATH]",
        description = "No two items under a partition key may share these values. Repeatable.")
    List<String> uniqueKeys = new ArrayList<>();

    @Option(
        names = "--indexing-policy",
        paramLabel = "FILE",
        description = "Cosmos DB's JSON for the policy (default: every path is indexed).")
    @Nullable Path indexingPolicy;

    @Override
    void run(OrreryClient client) throws IOException {
      ContainerSpec wanted = wanted();
      // Checked here so that a bad definition does not leave an empty database behind.
      Containers.parse(ByteString.copyFromUtf8(wanted.definition()));
      if (shared) {
        // Fails if there is none to share.
        client.database(database).throughput().execute();
      }
      Container created =
          client.createDatabaseIfAbsent(database).execute().createContainer(wanted).execute();
      print(definition(created.describe().execute()), "Created the container " + name() + ".");
    }

    private ContainerSpec wanted() throws IOException {
      Capacity own = capacity.chosen(this);
      checkUsage(own == null || !shared, "--shared does not go with --manual or --autoscale");
      ContainerSpec wanted =
          ContainerSpec.of(id, keyPaths.toArray(String[]::new))
              .withCapacity(
                  Objects.requireNonNullElse(own, shared ? Capacity.DEFAULT : Capacity.SERVERLESS));
      if (ttl != null) {
        wanted = wanted.withDefaultTtl(ttl);
      }
      for (String paths : uniqueKeys) {
        wanted = wanted.withUniqueKey(paths.split(",", -1));
      }
      return indexingPolicy == null
          ? wanted
          : wanted.withIndexingPolicy(SingleObject.read(indexingPolicy).toStringUtf8());
    }
  }

  @Command(name = "list", description = "List a database's containers.")
  static final class ListAll extends InDatabase {
    @Override
    void run(OrreryClient client) throws IOException {
      List<JsonNode> definitions = new ArrayList<>();
      TextTable table = new TextTable("Container", "Partition key", "Time to live");
      for (ContainerInfo container : client.database(database).containers().stream().toList()) {
        definitions.add(definition(container));
        table.add(container.id(), String.join(",", container.keyPaths()), timeToLive(container));
      }
      print(definitions, definitions.isEmpty() ? "There are no containers." : table.toString());
    }
  }

  @Command(name = "show", description = "Show a container's key, policies and partitions.")
  static final class Show extends OnOne {
    @Override
    void run(OrreryClient client) throws IOException {
      Container container = client.container(database, id);
      ContainerInfo info = container.describe().execute();
      JsonNode definition = definition(info);
      TextTable table = new TextTable("Container", name());
      table.add("Partition key", String.join(",", info.keyPaths()));
      table.add("Physical partitions", container.feedRanges().execute().size());
      table.add("Time to live", timeToLive(info));
      info.uniqueKeys().forEach(paths -> table.add("Unique key", String.join(",", paths)));
      table.add("Indexing policy", definition.path("indexingPolicy"));
      print(definition, table.toString());
    }
  }

  @Command(name = "delete", description = "Delete a container, with all its items.")
  static final class Delete extends OnOne {
    @Mixin Confirmation confirmation;

    @Override
    void run(OrreryClient client) throws IOException {
      Container container = client.container(database, id);
      container.describe().execute();
      confirmation.require("the container " + name() + " and all its items");
      print(Map.of("deleted", container.drop().execute()), "Deleted the container " + name() + ".");
    }
  }
}
