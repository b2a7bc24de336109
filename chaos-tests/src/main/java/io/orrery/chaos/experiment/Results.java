package io.orrery.chaos.experiment;

import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.google.common.base.CaseFormat;
import com.google.common.base.Strings;
import io.orrery.chaos.report.Chart;
import io.orrery.chaos.report.Page;
import io.orrery.chaos.run.ChaosRun;
import io.orrery.proto.api.ConsistencyLevel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an experiment measured.
 *
 * @param charts by the name of the file that each is also saved in
 */
public record Results(
    String title, List<String> header, List<List<String>> rows, Map<String, Chart> charts) {
  /** From strongest to weakest. */
  public static final List<ConsistencyLevel> LEVELS =
      List.of(
          ConsistencyLevel.STRONG,
          ConsistencyLevel.BOUNDED_STALENESS,
          ConsistencyLevel.SESSION,
          ConsistencyLevel.CONSISTENT_PREFIX,
          ConsistencyLevel.EVENTUAL);

  /** Writes results.csv, an SVG file for each chart, and a page with all of it. */
  public void write(Path folder, String command) throws IOException {
    new CsvMapper().writeValue(folder.resolve("results.csv").toFile(), lines());
    Page page = new Page(title).add("h1", title).add("pre", command);
    for (Map.Entry<String, Chart> chart : charts.entrySet()) {
      Files.writeString(folder.resolve(chart.getKey() + ".svg"), chart.getValue().svg());
      page.chart(chart.getValue());
    }
    page.table(header, rows).write(folder.resolve(ChaosRun.REPORT));
  }

  /** The table in aligned columns. */
  public String text() {
    List<List<String>> lines = lines();
    int[] widths = new int[header.size()];
    for (List<String> line : lines) {
      for (int column = 0; column < widths.length; column++) {
        widths[column] = Math.max(widths[column], line.get(column).length());
      }
    }
    return lines.stream()
        .map(
            line ->
                IntStream.range(0, widths.length)
                    .mapToObj(column -> Strings.padEnd(line.get(column), widths[column], ' '))
                    .collect(Collectors.joining("  "))
                    .stripTrailing())
        .collect(Collectors.joining("\n"));
  }

  /** Each row by column name, for JSON. */
  public List<Map<String, String>> records() {
    List<Map<String, String>> records = new ArrayList<>();
    for (List<String> row : rows) {
      Map<String, String> fields = new LinkedHashMap<>();
      IntStream.range(0, row.size())
          .forEach(column -> fields.put(header.get(column), row.get(column)));
      records.add(fields);
    }
    return records;
  }

  private List<List<String>> lines() {
    List<List<String>> lines = new ArrayList<>(List.of(header));
    lines.addAll(rows);
    return lines;
  }

  /** One decimal, or nothing where nothing was measured. */
  static String figure(double value) {
    return Double.isNaN(value) ? "" : String.format(Locale.ROOT, "%.1f", value);
  }

  static String name(ConsistencyLevel level) {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, level.name());
  }
}
