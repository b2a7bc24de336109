package io.orrery.deploy;

import io.orrery.client.Capacity;
import io.orrery.client.ContainerInfo;
import io.orrery.client.Database;
import io.orrery.client.DatabaseInfo;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.TextTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "database",
    description = "Create, list, show or delete databases.",
    subcommands = {
      DatabaseCommand.Create.class,
      DatabaseCommand.ListAll.class,
      DatabaseCommand.Show.class,
      DatabaseCommand.Delete.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class DatabaseCommand {
  record View(String id, String rid, List<String> containers) {
    static View of(Database database) {
      DatabaseInfo info = database.describe().execute();
      return new View(
          info.id(), info.rid(), database.containers().stream().map(ContainerInfo::id).toList());
    }
  }

  private abstract static class OnOne extends AdminCommand {
    @Parameters(paramLabel = "ID", description = "The database.")
    String id;
  }

  @Command(
      name = "create",
      description = "Create a database. Given throughput, its containers share that.")
  static final class Create extends OnOne {
    @Mixin CapacityOptions capacity;

    @Override
    void run(OrreryClient client) throws IOException {
      Capacity shared = Objects.requireNonNullElse(capacity.chosen(this), Capacity.DEFAULT);
      print(
          View.of(client.createDatabase(id, shared).execute()), "Created the database " + id + ".");
    }
  }

  @Command(name = "list", description = "List the databases.")
  static final class ListAll extends AdminCommand {
    @Override
    void run(OrreryClient client) throws IOException {
      List<DatabaseInfo> databases = client.databases().stream().toList();
      TextTable table = new TextTable("Database");
      databases.forEach(database -> table.add(database.id()));
      print(databases, databases.isEmpty() ? "There are no databases." : table.toString());
    }
  }

  @Command(name = "show", description = "Show a database and the ids of its containers.")
  static final class Show extends OnOne {
    @Override
    void run(OrreryClient client) throws IOException {
      View view = View.of(client.database(id));
      TextTable table = new TextTable("Database", view.id());
      table.add("Resource id", view.rid());
      table.add(
          "Containers",
          view.containers().isEmpty() ? "none" : String.join(", ", view.containers()));
      print(view, table.toString());
    }
  }

  @Command(name = "delete", description = "Delete a database, with its containers and their items.")
  static final class Delete extends OnOne {
    @Mixin Confirmation confirmation;

    @Override
    void run(OrreryClient client) throws IOException {
      Database database = client.database(id);
      int containers = View.of(database).containers().size();
      if (containers > 0) {
        confirmation.require("the database %s and its containers (%d)".formatted(id, containers));
      }
      print(Map.of("deleted", database.drop().execute()), "Deleted the database " + id + ".");
    }
  }
}
