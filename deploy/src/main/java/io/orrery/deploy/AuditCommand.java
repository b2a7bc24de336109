package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.TextTable;
import io.orrery.proto.api.AuditEntry;
import io.orrery.proto.api.AuditReport;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description = "Show the latest control operations, and who asked for each.")
final class AuditCommand extends AdminCommand {
  /** The status is null while the outcome is not known. */
  record Entry(
      String time,
      String node,
      String principal,
      String action,
      String subject,
      @Nullable Integer status) {
    static Entry of(AuditEntry entry) {
      return new Entry(
          Instant.ofEpochMilli(entry.getMillis()).toString(),
          entry.getNode(),
          entry.getPrincipal(),
          entry.getAction(),
          entry.getSubject(),
          entry.getStatus() == 0 ? null : entry.getStatus());
    }
  }

  record Report(List<Entry> entries, List<String> silentNodes) {}

  @Option(names = "--since", paramLabel = "TIME", description = "How far back, such as 2h.")
  @Nullable Duration since;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most entries, up to 5000 (default: ${DEFAULT-VALUE}).")
  int limit = 100;

  @Override
  void run(OrreryClient client) throws IOException {
    checkUsage(limit > 0, "--limit must be at least 1");
    AuditReport log =
        client
            .admin()
            .audit(since == null ? Instant.EPOCH : Instant.now().minus(since), limit)
            .execute();
    List<Entry> entries = log.getEntriesList().stream().map(Entry::of).toList();
    TextTable table = new TextTable("TIME", "NODE", "PRINCIPAL", "STATUS", "ACTION", "SUBJECT");
    for (Entry entry : entries) {
      table.add(
          entry.time(),
          entry.node(),
          entry.principal(),
          entry.status() == null ? "unknown" : entry.status(),
          entry.action(),
          entry.subject());
    }
    String silent =
        log.getSilentNodesCount() == 0
            ? ""
            : "Entries that only these nodes have are missing: "
                + String.join(", ", log.getSilentNodesList());
    print(new Report(entries, log.getSilentNodesList()), table + silent);
  }
}
