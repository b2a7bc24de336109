package io.orrery.deploy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.client.Conflict;
import io.orrery.client.Container;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "conflicts",
    description =
        "List the writes that a failover lost, or delete entries once they are dealt with.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ConflictsCommand extends AdminCommand {
  enum Action {
    LIST,
    DELETE
  }

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "list (the default) or delete.")
  Action action = Action.LIST;

  @Parameters(index = "1..*", paramLabel = "ID", description = "The entries to delete.")
  List<String> ids = List.of();

  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", required = true, description = "The container.")
  String container;

  @Override
  void run(OrreryClient client) throws IOException {
    checkUsage(ids.isEmpty() == (action == Action.LIST), "delete takes ids, and list takes none");
    Container target = client.container(database, container);
    if (action == Action.DELETE) {
      ids.forEach(id -> target.deleteConflict(id).execute());
      print(ids, "Deleted: " + ids.size());
      return;
    }
    // The feed may be larger than the heap, so it is printed as it comes.
    Iterator<Conflict> feed = target.conflicts().stream().iterator();
    PrintWriter out = spec.commandLine().getOut();
    if (!feed.hasNext()) {
      print(List.of(), "There are no conflicts.");
    } else if (cluster.json) {
      printArray(feed, out);
    } else {
      feed.forEachRemaining(
          entry ->
              out.printf("%s  %-7s  %s%n", entry.id(), entry.operationType(), entry.content()));
    }
  }

  private static void printArray(Iterator<Conflict> feed, PrintWriter out) throws IOException {
    // Not closed on failure, which would make a part of the feed look like the whole.
    JsonGenerator json = new ObjectMapper().createGenerator(out).useDefaultPrettyPrinter();
    json.writeStartArray();
    while (feed.hasNext()) {
      json.writeTree(feed.next().resource());
    }
    json.writeEndArray();
    json.flush();
    out.println();
  }
}
