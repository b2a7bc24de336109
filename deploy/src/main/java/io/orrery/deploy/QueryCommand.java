package io.orrery.deploy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.google.common.collect.Iterators;
import io.orrery.client.Item;
import io.orrery.client.OrreryClient;
import io.orrery.client.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "query",
    description = "Run a SQL query on a container, and print its rows as a table or a JSON array.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class QueryCommand implements Callable<Integer> {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader VALUE =
      JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** A table is laid out from all its rows, so a longer answer is printed as several. */
  private static final int TABLE_ROWS = 1000;

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "SQL", description = "The query, such as 'SELECT * FROM c'.")
  String text;

  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", required = true, description = "The container.")
  String container;

  @Option(
      names = "--param",
      paramLabel = "NAME=JSON",
      description = "A parameter's value, such as low=4000 or 'country=\"Japan\"'.")
  Map<String, String> parameters = new LinkedHashMap<>();

  @Option(names = "--explain", description = "Say how the query would run, without running it.")
  boolean explain;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    try (OrreryClient client = cluster.connect()) {
      Query query = client.container(database, container).query(text).pageSize(-1);
      parameters.forEach((name, value) -> bind(query, name, value));
      if (explain) {
        String plan = query.explain().execute();
        out.println(cluster.json ? JSON.writeValueAsString(plan.lines().toList()) : plan);
      } else if (cluster.json) {
        printJson(query.stream().iterator(), out);
      } else {
        printTables(query.stream().iterator(), out);
      }
    }
    return 0;
  }

  private static void bind(Query query, String name, String value) {
    try {
      query.with(name.startsWith("@") ? name : "@" + name, VALUE.readValue(value, Object.class));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "The value of " + name + " is not JSON. Text needs double quotes: '" + name + "=\"a\"'",
          e);
    }
  }

  private static void printJson(Iterator<Item> rows, PrintWriter out) {
    // Asking first keeps the output empty when the query is refused.
    boolean any = rows.hasNext();
    out.print(any ? "[\n" : "[");
    while (rows.hasNext()) {
      out.print(rows.next());
      out.print(rows.hasNext() ? ",\n" : "\n");
    }
    out.println("]");
  }

  private static void printTables(Iterator<Item> rows, PrintWriter out) {
    long count = 0;
    for (var tables = Iterators.partition(Iterators.transform(rows, Item::tree), TABLE_ROWS);
        tables.hasNext(); ) {
      var table = tables.next();
      RowTable.lines(table).forEach(out::println);
      out.println();
      count += table.size();
    }
    out.printf(Locale.ROOT, "%,d %s%n", count, count == 1 ? "row" : "rows");
  }
}
