package io.orrery.deploy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterators;
import com.google.protobuf.ByteString;
import io.orrery.client.Container;
import io.orrery.client.Item;
import io.orrery.client.ItemFeed;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.importer.SingleObject;
import io.orrery.deploy.items.Member;
import io.orrery.deploy.items.Tokens;
import io.orrery.model.DocumentParser;
import io.orrery.model.PartitionKeys;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "item",
    description = "Create, list, show or delete items.",
    subcommands = {
      ItemCommand.Create.class,
      ItemCommand.ListAll.class,
      ItemCommand.Show.class,
      ItemCommand.Delete.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ItemCommand {
  private abstract static class InContainer extends AdminCommand {
    @Mixin ContainerOptions place;
  }

  private abstract static class UnderKey extends InContainer {
    @Option(
        names = "--partition",
        paramLabel = "VALUE",
        description = "The partition key's value: text, or a JSON array such as [7] or [\"a\",1].")
    @Nullable String partition;

    static Key parse(String value) {
      return value.startsWith("[") ? new Key(PartitionKeys.fromJson(value)) : Key.of(value);
    }
  }

  private abstract static class OnOne extends UnderKey {
    @Parameters(
        paramLabel = "ID",
        description = "The item. It needs --partition only if several have this id.")
    String id;

    final Key key(Container container) {
      if (partition != null) {
        return parse(partition);
      }
      DocumentParser documents = new DocumentParser(container.describe().execute().keyPaths());
      List<Key> keys =
          container.query("SELECT TOP 2 * FROM c WHERE c.id = @id").with("@id", id).stream()
              .map(item -> new Key(documents.parse(ByteString.copyFrom(item.bytes())).key()))
              .toList();
      if (keys.isEmpty()) {
        throw new IllegalArgumentException("There is no item " + id + " in " + place + ".");
      }
      if (keys.size() > 1) {
        throw new IllegalArgumentException(
            "Several items have this id. Choose one, such as --partition '%s' or --partition '%s'."
                .formatted(
                    PartitionKeys.toJson(keys.get(0).message()),
                    PartitionKeys.toJson(keys.get(1).message())));
      }
      return keys.get(0);
    }
  }

  @Command(name = "create", description = "Create an item. Without an id, it gets a random one.")
  static final class Create extends InContainer {
    @Parameters(
        paramLabel = "ITEM",
        description = "A JSON object, a file that holds one, or - for standard input.")
    String source;

    @Option(names = "--replace", description = "Replace the item if its id is taken.")
    boolean replace;

    @Override
    void run(OrreryClient client) throws IOException {
      List<Member> members = Member.allOf(read());
      ByteString own = Member.allBut(Set.of(), members);
      boolean hasId = members.stream().anyMatch(member -> member.name().equals("id"));
      byte[] item =
          Member.object(hasId ? own : Member.of("id", UUID.randomUUID()).concat(own)).toByteArray();
      Container container = place.in(client);
      ItemResponse answer = (replace ? container.upsert(item) : container.create(item)).execute();
      String verb = answer.status() == 201 ? "Created" : "Replaced";
      spec.commandLine()
          .getOut()
          .println(
              cluster.json
                  ? answer.item()
                  : verb + " the item " + answer.item().tree().path("id") + ".");
    }

    private ByteString read() throws IOException {
      return source.stripLeading().startsWith("{")
          ? SingleObject.parse(source)
          : SingleObject.read(Path.of(source));
    }
  }

  @Command(name = "list", description = "List the first items of a container, or of one key.")
  static final class ListAll extends UnderKey {
    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "The most to list (default: ${DEFAULT-VALUE}).")
    int limit = 100;

    @Override
    void run(OrreryClient client) {
      checkUsage(limit > 0, "--limit must be at least 1");
      ItemFeed feed = place.in(client).items().pageSize(Math.min(limit, 1000));
      if (partition != null) {
        feed.key(parse(partition));
      }
      Iterator<Item> items = feed.stream().iterator();
      RowTable.print(Iterators.limit(items, limit), cluster.json, spec.commandLine().getOut());
      if (items.hasNext()) {
        spec.commandLine()
            .getErr()
            .println("There are more: raise --limit, or use 'orrery export'.");
      }
    }
  }

  @Command(name = "show", description = "Print an item.")
  static final class Show extends OnOne {
    @Override
    void run(OrreryClient client) throws IOException {
      Container container = place.in(client);
      Item item = container.read(id, key(container)).execute().item();
      spec.commandLine().getOut().println(cluster.json ? item : indented(item));
    }

    private static String indented(Item item) throws IOException {
      ObjectMapper json = new ObjectMapper();
      StringWriter text = new StringWriter();
      try (JsonParser parser = json.createParser(item.bytes());
          JsonGenerator out = json.createGenerator(text).useDefaultPrettyPrinter()) {
        while (parser.nextToken() != null) {
          Tokens.copy(parser, out);
        }
      }
      return text.toString();
    }
  }

  @Command(name = "delete", description = "Delete an item.")
  static final class Delete extends OnOne {
    @Override
    void run(OrreryClient client) throws IOException {
      Container container = place.in(client);
      container.delete(id, key(container)).execute();
      print(Map.of("deleted", id), "Deleted the item " + id + ".");
    }
  }
}
