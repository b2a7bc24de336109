package io.orrery.deploy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.orrery.client.OrreryClient;
import io.orrery.client.Query;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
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

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "SQL", description = "The query, such as 'SELECT * FROM c'.")
  String text;

  @Mixin ContainerOptions source;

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
      Query query = source.in(client).query(text).pageSize(-1);
      parameters.forEach((name, value) -> bind(query, name, value));
      if (explain) {
        String plan = query.explain().execute();
        out.println(cluster.json ? JSON.writeValueAsString(plan.lines().toList()) : plan);
      } else {
        RowTable.print(query.stream().iterator(), cluster.json, out);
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
}
