package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Ascii;
import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.Cells;
import io.orrery.deploy.files.Heading;
import io.orrery.deploy.importer.CsvReader.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The property that a CSV column becomes. */
record CsvColumn(String name, CellType type, @Nullable Character decimalMark) {
  /** The names and stated types of a header's columns. */
  static List<Heading> headings(Line header, Map<String, CellType> types) throws ImportException {
    List<Heading> written =
        header.cells().subList(0, header.extent()).stream().map(Heading::parse).toList();
    boolean hasId = written.stream().anyMatch(heading -> heading.name().equals("id"));
    List<Heading> headings = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Heading heading : written) {
      String name = heading.name();
      if (!hasId && Ascii.equalsIgnoreCase(name, "id")) {
        name = "id";
      } else if (name.isEmpty() && heading.type() == null) {
        name = "column" + (headings.size() + 1);
      }
      if (!names.add(name)) {
        throw ImportException.at(
            header.number(), "Two columns are named " + ImportException.quote(name) + ".");
      }
      headings.add(new Heading(name, types.getOrDefault(name, heading.type())));
    }
    for (String name : types.keySet()) {
      if (!names.contains(name)) {
        throw ImportException.at(
            header.number(), "--type names " + ImportException.quote(name) + ", but no column is.");
      }
    }
    return headings;
  }

  /** An empty cell writes nothing. */
  void write(String cell, long line, JsonGenerator item) throws IOException {
    if (cell.isEmpty()) {
      return;
    }
    item.writeFieldName(name);
    String json = json(cell);
    if (json != null) {
      item.writeRawValue(json);
    } else if (type == CellType.TEXT || type == CellType.ANY) {
      item.writeString(Cells.unguard(cell));
    } else {
      throw ImportException.at(
          line,
          "%s in the column %s is not a %s."
              .formatted(ImportException.quote(cell), ImportException.quote(name), type));
    }
  }

  private @Nullable String json(String cell) {
    return switch (type) {
      case TEXT -> null;
      case NUMBER -> Cells.number(cell, decimalMark);
      case BOOLEAN -> Cells.isBoolean(cell) ? Ascii.toLowerCase(cell) : null;
      case ANY -> {
        String number = Cells.number(cell, decimalMark);
        yield number == null && Cells.isJson(cell) ? cell : number;
      }
    };
  }
}
