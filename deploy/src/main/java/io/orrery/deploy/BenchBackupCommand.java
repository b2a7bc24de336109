package io.orrery.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.orrery.bench.SampleData;
import io.orrery.client.Container;
import io.orrery.client.Database;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.backup.Backup;
import io.orrery.deploy.backup.BackupFolder;
import io.orrery.deploy.backup.Restore;
import io.orrery.deploy.backup.Selection;
import io.orrery.server.config.Spellings;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "backup",
    description = "Time a backup and its restore, on a running cluster that holds nothing else.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
final class BenchBackupCommand implements Callable<Integer> {
  private static final String DATABASE = "bench-backup";

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description = "Of the items (default: ${DEFAULT-VALUE}).")
  String size = "1GiB";

  @Option(
      names = "--document-bytes",
      paramLabel = "N",
      description = "The size of a document (default: ${DEFAULT-VALUE}).")
  int documentBytes = 1024;

  /** The shape of the JSON output. */
  record Report(long items, long bytes, double backupSeconds, double restoreSeconds) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    long items = OptionValue.parse("--size", size, Spellings::limit) / Math.max(1, documentBytes);
    Report report;
    try (OrreryClient client = cluster.builder().timeout(BackupCommand.CALL_TIMEOUT).build();
        ScratchFolder scratch = new ScratchFolder("orrery-bench")) {
      if (client.databases().stream().findAny().isPresent()) {
        throw new IllegalStateException("The cluster must be empty, since all of it is backed up");
      }
      Database database = client.createDatabase(DATABASE).execute();
      try {
        SampleData.create(database, "items", items, documentBytes);
        BackupFolder folder = new BackupFolder(scratch.path());
        Consumer<String> log = spec.commandLine().getErr()::println;
        Backup.Summary saved = new Backup(client, folder, log).take(true, 1);
        Restore.Summary restored =
            new Restore(client, new Selection(DATABASE, "items", "restored", false), log)
                .from(folder, null);
        Container copy = database.container("restored");
        long found =
            copy.query("SELECT VALUE COUNT(1) FROM c").stream()
                .mapToLong(row -> row.tree().asLong())
                .sum();
        if (found != items) {
          throw new IllegalStateException(found + " of " + items + " items were restored");
        }
        report = new Report(items, saved.bytes(), saved.seconds(), restored.seconds());
      } finally {
        database.drop().execute();
      }
    }
    spec.commandLine()
        .getOut()
        .println(
            cluster.json
                ? new ObjectMapper().writeValueAsString(report)
                : String.format(
                    Locale.ROOT,
                    "%,d items, %,.0f MB: backed up in %.1f s, restored in %.1f s",
                    items,
                    report.bytes() / 1e6,
                    report.backupSeconds(),
                    report.restoreSeconds()));
    return 0;
  }
}
