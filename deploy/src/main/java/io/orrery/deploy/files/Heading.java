package io.orrery.deploy.files;

import org.jspecify.annotations.Nullable;

/** A cell of a CSV header: a property's name, with a type if it is written as {@code zip:text}. */
public record Heading(String name, @Nullable CellType type) {
  public static Heading parse(String cell) {
    for (CellType type : CellType.values()) {
      if (cell.endsWith(":" + type)) {
        return new Heading(Cells.unguard(cell.substring(0, cell.lastIndexOf(':'))), type);
      }
    }
    return new Heading(Cells.unguard(cell.strip()), null);
  }

  public String cell() {
    return Cells.guard(name) + (type == null ? "" : ":" + type);
  }
}
