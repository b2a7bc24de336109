package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.importer.Destination;
import io.orrery.deploy.importer.ImportSummary;
import io.orrery.deploy.importer.Importer;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "import",
    description = {
      "Load a JSON array or JSON Lines into a container.",
      "The whole file is checked before anything is written. Items are upserted, so running it"
          + " again makes no duplicates."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class ImportCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Parameters(paramLabel = "FILE", description = "The file to read; /dev/stdin for a pipe.")
  Path file;

  @Option(names = "--database", paramLabel = "ID", required = true, description = "The database.")
  String database;

  @Option(names = "--container", paramLabel = "ID", required = true, description = "The container.")
  String container;

  @Option(
      names = "--partition-key",
      paramLabel = "PATH",
      split = ",",
      description =
          "Create the database and a serverless container, if absent, with this key: /country, or"
              + " up to three paths for a hierarchical one.")
  List<String> keyPaths = new ArrayList<>();

  @Option(
      names = "--keep-last",
      description =
          "Of rows that share an id and a partition key, import the last instead of stopping.")
  boolean keepLast;

  @Override
  public Integer call() throws IOException {
    ImportSummary summary;
    try (OrreryClient client = cluster.connect();
        ScratchFolder scratch = new ScratchFolder("orrery-import")) {
      Destination destination = Destination.find(client, database, container, keyPaths);
      summary =
          new Importer(destination, keepLast, spec.commandLine().getErr())
              .run(file, scratch.path());
    }
    PrintWriter out = spec.commandLine().getOut();
    if (cluster.json) {
      out.println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(summary));
    } else {
      print(summary, out);
    }
    return 0;
  }

  private static void print(ImportSummary summary, PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Imported %,d items into %s/%s in %.1f s: %,d new, %,d replaced.%n",
        summary.items(),
        summary.database(),
        summary.container(),
        summary.seconds(),
        summary.created(),
        summary.replaced());
    note(out, summary.superseded(), "Left out for a later row with the same id and key");
    note(out, summary.numericIds(), "Had a numeric id, now a string of the same digits");
    note(out, summary.derivedIds(), "Had no id, and were given a hash of their content");
    note(out, summary.withoutKey(), "Had no partition key value, and are under the undefined key");
  }

  private static void note(PrintWriter out, long rows, String what) {
    if (rows > 0) {
      out.printf(Locale.ROOT, "%s: %,d%n", what, rows);
    }
  }
}
