package io.orrery.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterators;
import io.orrery.client.Item;
import io.orrery.deploy.items.Member;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lays out a query's rows for a terminal, with a column for each property. */
final class RowTable {
  private static final int MAX_WIDTH = 60;

  /** A table is laid out from all its rows, so a longer answer is printed as several. */
  private static final int TABLE_ROWS = 1000;

  private RowTable() {}

  /** Prints the rows as they come, in tables or as one JSON array. */
  static void print(Iterator<Item> rows, boolean json, PrintWriter out) {
    if (json) {
      printJson(rows, out);
    } else {
      printTables(rows, out);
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
      lines(table).forEach(out::println);
      out.println();
      count += table.size();
    }
    out.printf(Locale.ROOT, "%,d %s%n", count, count == 1 ? "row" : "rows");
  }

  static List<String> lines(List<JsonNode> rows) {
    List<Map<String, String>> cells = rows.stream().map(RowTable::cells).toList();
    Map<String, Integer> widths = new LinkedHashMap<>();
    for (Map<String, String> row : cells) {
      row.forEach(
          (name, cell) -> widths.merge(name, Math.max(width(name), width(cell)), Math::max));
    }
    List<String> lines = new ArrayList<>();
    lines.add(line(widths, name -> name));
    lines.add(line(widths, name -> "-".repeat(widths.getOrDefault(name, 0))));
    cells.forEach(row -> lines.add(line(widths, name -> row.getOrDefault(name, ""))));
    return lines;
  }

  /** A whole item is shown without its system properties. */
  private static Map<String, String> cells(JsonNode row) {
    if (!row.isObject()) {
      return Map.of("value", cell(row));
    }
    boolean whole = Member.SYSTEM.stream().allMatch(row::has);
    Map<String, String> cells = new LinkedHashMap<>();
    row.propertyStream()
        .filter(property -> !whole || !Member.SYSTEM.contains(property.getKey()))
        .forEach(property -> cells.put(printable(property.getKey()), cell(property.getValue())));
    return cells;
  }

  private static String cell(JsonNode value) {
    String text = printable(value.isTextual() ? value.asText() : value.toString());
    return width(text) <= MAX_WIDTH
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_WIDTH - 3)) + "...";
  }

  /** Stored text must not be able to steer the terminal. */
  private static String printable(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }

  private static String line(Map<String, Integer> widths, Function<String, String> cellOf) {
    return widths.entrySet().stream()
        .map(
            column -> {
              String cell = cellOf.apply(column.getKey());
              return cell + " ".repeat(column.getValue() - width(cell));
            })
        .collect(Collectors.joining("  "))
        .stripTrailing();
  }
}
