package io.orrery.deploy.importer;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.orrery.deploy.files.Cells;
import io.orrery.deploy.importer.CsvReader.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * Where the table is in a CSV file, as its first rows show.
 *
 * @param rowsAbove how many rows of titles or remarks come before the header
 */
record CsvLayout(char delimiter, Line header, int rowsAbove) {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final int SAMPLE_ROWS = 200;

  /**
   * With one delimiter: the rows that have the commonest number of cells, and how many they fill.
   */
  private record Fit(char delimiter, int rows, int width) {}

  static CsvLayout of(InputFile file, ImportOptions.Csv stated) throws IOException {
    long first = Objects.requireNonNullElse(stated.headerLine(), 1L);
    Fit fit =
        stated.delimiter() == null ? bestFit(file, first) : fit(file, stated.delimiter(), first);
    try (CsvReader reader = new CsvReader(file, fit.delimiter(), first)) {
      int above = 0;
      for (Line line; (line = reader.next()) != null; above++) {
        if (stated.headerLine() != null) {
          return new CsvLayout(fit.delimiter(), line, 0);
        }
        if (!isTitle(line, fit.width())) {
          checkNames(line);
          return new CsvLayout(fit.delimiter(), line, above);
        }
      }
      throw new ImportException(
          first == 1 && above == 0
              ? "The file is empty."
              : "No header was found; say where it is with --header-line.");
    }
  }

  CsvReader rows(InputFile file) throws IOException {
    CsvReader reader = new CsvReader(file, delimiter, header.number());
    reader.next();
    return reader;
  }

  /** For a row that may be data after all. */
  ImportException doubt(long line, String problem) {
    return ImportException.at(
        line,
        "%s Mend it, or give --header-line %d to take every row below that line for data."
            .formatted(problem, header.number()));
  }

  private static Fit bestFit(InputFile file, long first) throws IOException {
    List<Fit> fits = new ArrayList<>();
    for (char delimiter : DELIMITERS) {
      fits.add(fit(file, delimiter, first));
    }
    fits.sort(Comparator.comparingInt(Fit::rows).reversed());
    Fit best = fits.get(0);
    if (best.rows() > 0 && best.rows() == fits.get(1).rows()) {
      throw new ImportException(
          "Either %s or %s may separate the cells; say which with --delimiter."
              .formatted(name(best.delimiter()), name(fits.get(1).delimiter())));
    }
    return best;
  }

  private static Fit fit(InputFile file, char delimiter, long first) throws IOException {
    Multiset<Integer> sizes = LinkedHashMultiset.create();
    Multiset<Integer> extents = LinkedHashMultiset.create();
    try (CsvReader reader = new CsvReader(file, delimiter, first)) {
      Line line;
      for (int row = 0; row < SAMPLE_ROWS && (line = reader.next()) != null; row++) {
        sizes.add(line.cells().size(), line.cells().size() > 1 ? 1 : 0);
        extents.add(line.extent(), line.extent() > 1 ? 1 : 0);
      }
    } catch (ImportException malformed) {
      // The rows so far count. If this delimiter is the right one, the next pass reports it.
    }
    return new Fit(delimiter, sizes.count(commonest(sizes)), commonest(extents));
  }

  private static int commonest(Multiset<Integer> widths) {
    return widths.elementSet().stream().max(Comparator.comparingInt(widths::count)).orElse(1);
  }

  private static boolean isTitle(Line line, int width) {
    long filled = line.cells().stream().filter(cell -> !cell.isEmpty()).count();
    return line.cell(0).startsWith("#")
        ? filled < width
        : !line.cell(0).isEmpty() && filled * 2 <= width;
  }

  /** Years do name columns. */
  private static void checkNames(Line header) throws ImportException {
    for (String cell : header.cells()) {
      if (Cells.isDigits(cell) && !cell.matches("(1[89]|2[01])\\d\\d")) {
        throw ImportException.at(
            header.number(),
            ("This looks like data, not the names of columns, since it holds %s. Add a header, or"
                    + " say where it is with --header-line.")
                .formatted(ImportException.quote(cell)));
      }
    }
  }

  private static String name(char delimiter) {
    return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
  }
}
