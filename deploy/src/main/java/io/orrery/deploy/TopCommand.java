package io.orrery.deploy;

import io.orrery.client.OrreryClient;
import io.orrery.deploy.status.TextTable;
import io.orrery.proto.Costs;
import io.orrery.proto.api.NodeDiagnostics;
import io.orrery.proto.api.OperationCost;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "top",
    description = "Show which shapes of query, and which other operations, cost the most.")
final class TopCommand extends AdminCommand {
  /** What to rank by. */
  enum Order {
    RU,
    TIME,
    LONGEST,
    CALLS
  }

  /** Operations of one shape. The times are in milliseconds, and the status is the latest one's. */
  record Row(
      String database,
      String container,
      String shape,
      long calls,
      long failures,
      double requestUnits,
      double meanMillis,
      double longestMillis,
      long itemsRead,
      long rows,
      String last,
      int status) {
    static Row of(OperationCost cost) {
      return new Row(
          cost.getDatabase(),
          cost.getContainer(),
          cost.getShape(),
          cost.getCalls(),
          cost.getFailures(),
          cost.getRequestUnits(),
          cost.getNanos() / 1e6 / cost.getCalls(),
          cost.getLongestNanos() / 1e6,
          cost.getItemsRead(),
          cost.getRows(),
          Instant.ofEpochMilli(cost.getTimeMillis()).toString(),
          cost.getStatus());
    }
  }

  /** The shape of the JSON output. */
  record Report(List<Row> operations, List<String> silentNodes) {}

  @Option(
      names = "--by",
      paramLabel = "ORDER",
      description = "ru (the default), time, longest or calls.")
  Order order = Order.RU;

  @Option(
      names = "--log",
      description = "List the latest slow or costly operations one by one instead.")
  boolean log;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Rows to show (default: ${DEFAULT-VALUE}).")
  int limit = 20;

  @Override
  void run(OrreryClient client) throws IOException {
    checkUsage(limit > 0, "--limit must be at least 1");
    List<NodeDiagnostics> nodes = client.admin().diagnostics().execute();
    Stream<OperationCost> costs =
        log
            ? nodes.stream().flatMap(node -> node.getLogList().stream())
            : nodes.stream()
                .flatMap(node -> node.getShapesList().stream())
                .collect(
                    Collectors.toMap(
                        cost -> List.of(cost.getDatabase(), cost.getContainer(), cost.getShape()),
                        cost -> cost,
                        Costs::sum))
                .values()
                .stream();
    Report report =
        new Report(
            costs
                .sorted(Comparator.comparingDouble(this::rank).reversed())
                .limit(limit)
                .map(Row::of)
                .toList(),
            nodes.stream()
                .filter(node -> !node.getAnswered())
                .map(NodeDiagnostics::getNode)
                .toList());
    String text =
        report.operations().isEmpty()
            ? "No operation has been noted yet.\n"
            : table(report.operations());
    print(
        report,
        report.silentNodes().isEmpty()
            ? text
            : text + "Not answering: " + String.join(", ", report.silentNodes()));
  }

  private double rank(OperationCost cost) {
    return log
        ? (double) cost.getTimeMillis()
        : switch (order) {
          case RU -> cost.getRequestUnits();
          case TIME -> (double) cost.getNanos();
          case LONGEST -> (double) cost.getLongestNanos();
          case CALLS -> (double) cost.getCalls();
        };
  }

  private String table(List<Row> rows) {
    TextTable table =
        new TextTable(
            log ? "Time" : "Calls",
            log ? "Status" : "Failed",
            "RU",
            "Mean ms",
            "Longest ms",
            "Items read",
            "Rows",
            "Container",
            "Shape");
    for (Row row : rows) {
      table.add(
          log ? row.last() : row.calls(),
          log ? row.status() : row.failures(),
          figure(row.requestUnits()),
          figure(row.meanMillis()),
          figure(row.longestMillis()),
          row.itemsRead(),
          row.rows(),
          row.container().isEmpty() ? row.database() : row.database() + "/" + row.container(),
          row.shape());
    }
    return table.toString();
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, "%,.1f", value);
  }
}
