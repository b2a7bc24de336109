package io.orrery.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lays out a query's rows for a terminal, with a column for each property. */
final class RowTable {
  private static final int MAX_WIDTH = 60;
  private static final Set<String> SYSTEM = Set.of("_rid", "_self", "_etag", "_attachments", "_ts");

  private RowTable() {}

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
    boolean whole = SYSTEM.stream().allMatch(row::has);
    Map<String, String> cells = new LinkedHashMap<>();
    row.propertyStream()
        .filter(property -> !whole || !SYSTEM.contains(property.getKey()))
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
