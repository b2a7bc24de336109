package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import com.google.common.base.CharMatcher;
import io.orrery.deploy.files.Cells;
import io.orrery.model.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over the rows of a CSV file that are not blank. */
final class CsvReader implements Closeable {
  /** As many as a spreadsheet has. */
  private static final int MAX_CELLS = 16_384;

  private static final CsvFactory CSV =
      CsvFactory.builder()
          .enable(CsvParser.Feature.TRIM_SPACES)
          .streamReadConstraints(RowMaker.JSON.streamReadConstraints())
          .build();
  private static final CharMatcher LINE_END = CharMatcher.anyOf("\r\n");

  /** A row, and the line on which it starts. */
  record Line(long number, List<String> cells) {
    /** The number of cells up to the last that has a value. */
    int extent() {
      int extent = cells.size();
      while (extent > 0 && cells.get(extent - 1).isEmpty()) {
        extent--;
      }
      return extent;
    }

    String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }
  }

  private final CsvParser parser;
  private final long firstLine;
  private long nextLine = 1;

  /** Rows that start above {@code firstLine} are passed over. */
  CsvReader(InputFile file, char delimiter, long firstLine) throws IOException {
    this.firstLine = firstLine;
    parser = CSV.createParser(file.text());
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(delimiter));
  }

  /** Returns null at the end of the file. */
  @Nullable Line next() throws IOException {
    while (true) {
      Line line = read(nextLine);
      if (line == null || (line.number() >= firstLine && line.extent() > 0)) {
        return line;
      }
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  private @Nullable Line read(long start) throws IOException {
    List<String> cells = new ArrayList<>();
    try {
      if (parser.nextToken() == null) {
        return null;
      }
      for (long length = 0; parser.nextToken() == JsonToken.VALUE_STRING; ) {
        String cell = parser.getText();
        if (cell.indexOf(Cells.UNDECODABLE) >= 0 || (start == 1 && cell.indexOf(0) >= 0)) {
          throw InputFile.undecodable(nextLine);
        }
        cells.add(cell);
        length += cell.length();
        if (length > Limits.MAX_ITEM_BYTES) {
          throw tooLarge(start);
        }
        if (cells.size() > MAX_CELLS) {
          throw ImportException.at(start, "The row has more than " + MAX_CELLS + " cells.");
        }
        if (cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
          nextLine += LINE_END.countIn(cell.replace("\r\n", "\n"));
        }
      }
    } catch (StreamConstraintsException e) {
      throw tooLarge(start);
    } catch (JsonProcessingException e) {
      throw ImportException.at(
          nextLine,
          "Cell %d opens a quote that is not closed at its end. A quote inside a cell is written"
                  .formatted(cells.size() + 1)
              + " twice.");
    }
    nextLine++;
    return new Line(start, cells);
  }

  private static ImportException tooLarge(long line) {
    return ImportException.at(line, "The row is larger than 2 MB, or a quote is never closed.");
  }
}
