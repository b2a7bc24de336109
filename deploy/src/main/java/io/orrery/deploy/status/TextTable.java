package io.orrery.deploy.status;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in aligned columns, for a terminal. */
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public TextTable(String... headings) {
    widths = new int[headings.length];
    add((Object[]) headings);
  }

  public void add(Object... cells) {
    List<String> row = Arrays.stream(cells).map(cell -> printable(cell.toString())).toList();
    for (int column = 0; column < widths.length; column++) {
      widths[column] = Math.max(widths[column], row.get(column).length());
    }
    rows.add(row);
  }

  /** Ends with a line break. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(Strings.padEnd(row.get(column), widths[column] + 2, ' '));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }

  /** Ids are users' text, and must not be able to steer the terminal. */
  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }
}
