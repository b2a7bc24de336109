package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.Cells;
import io.orrery.deploy.files.Heading;
import io.orrery.deploy.files.Progress;
import io.orrery.deploy.importer.CsvReader.Line;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows of a CSV file as items. Making one reads the whole file, to find the columns' types. */
final class CsvRows implements RowSource {
  private final InputFile file;
  private final ImportOptions.Csv stated;
  private final boolean derivesIds;
  private final CsvLayout layout;
  private final List<Heading> headings;
  private final List<CsvColumn> columns = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** By position, for the columns whose type is not known beforehand. */
  private final Map<Integer, ColumnSurvey> surveys = new LinkedHashMap<>();

  CsvRows(InputFile file, ImportOptions.Csv stated, boolean derivesIds, Progress progress)
      throws IOException {
    this.file = file;
    this.stated = stated;
    this.derivesIds = derivesIds;
    this.layout = CsvLayout.of(file, stated);
    this.headings = CsvColumn.headings(layout.header(), stated.types());
    if (layout.rowsAbove() > 0) {
      notes.add(
          "The header is on line %d; what is above it was left out."
              .formatted(layout.header().number()));
    }
    for (int column = 0; column < headings.size(); column++) {
      Heading heading = headings.get(column);
      if (heading.type() == null && !heading.name().equals("id")) {
        surveys.put(
            column, new ColumnSurvey(heading.name(), stated.decimalMark(), layout.delimiter()));
      }
    }
    survey(progress);
    for (Heading heading : headings) {
      ColumnSurvey survey = surveys.get(columns.size());
      CellType type = heading.type() == null ? CellType.TEXT : heading.type();
      if (survey != null) {
        type = survey.type();
        survey.note().ifPresent(notes::add);
      }
      columns.add(new CsvColumn(heading.name(), type, stated.decimalMark()));
    }
  }

  @Override
  public boolean isList() {
    return true;
  }

  @Override
  public List<String> notes() {
    return notes;
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    RowMaker maker = new RowMaker(derivesIds);
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    try (CsvReader reader = layout.rows(file)) {
      for (Line line; (line = reader.next()) != null; ) {
        json.reset();
        try (JsonGenerator item = RowMaker.JSON.createGenerator(json)) {
          item.writeStartObject();
          for (int column = 0; column < columns.size(); column++) {
            columns.get(column).write(line.cell(column), line.number(), item);
          }
          item.writeEndObject();
        }
        try (JsonParser parser = RowMaker.JSON.createParser(json.toByteArray())) {
          parser.nextToken();
          visitor.visit(maker.read(parser, line.number()));
        } catch (JsonProcessingException e) {
          throw ImportException.at(line.number(), JsonRows.plain(e));
        }
      }
    }
  }

  private void survey(Progress progress) throws IOException {
    Line first = null;
    Line last = null;
    try (CsvReader reader = layout.rows(file)) {
      long rows = 0;
      for (Line line; (line = reader.next()) != null; last = line) {
        first = first == null ? line : first;
        checkShape(line);
        for (Map.Entry<Integer, ColumnSurvey> survey : surveys.entrySet()) {
          survey.getValue().add(line.number(), line.cell(survey.getKey()));
        }
        progress.update(++rows, file.fractionRead());
      }
    }
    if (stated.headerLine() == null && first != null && last != null) {
      checkEnds(first, last);
    }
  }

  private void checkShape(Line line) throws ImportException {
    String counts = "Cells in this row: %d; in the header, on line %d: %d.";
    long header = layout.header().number();
    if (line.extent() > headings.size()) {
      throw ImportException.at(
          line.number(),
          counts.formatted(line.extent(), header, headings.size())
              + " Put quotes around a cell that holds the delimiter, or give --delimiter or"
              + " --header-line.");
    }
    if (stated.headerLine() != null) {
      return;
    }
    if (line.cells().size() < headings.size()) {
      throw layout.doubt(
          line.number(), counts.formatted(line.cells().size(), header, headings.size()));
    }
    if (line.cells().equals(layout.header().cells())) {
      throw layout.doubt(line.number(), "This repeats the header.");
    }
  }

  /** Units and totals would become items, and would turn columns of numbers into text. */
  private void checkEnds(Line first, Line last) throws ImportException {
    if (first.cells().stream().noneMatch(Cells::isDigits)
        && surveys.values().stream().anyMatch(survey -> survey.isNumbersBut(first.number()))) {
      throw layout.doubt(
          first.number(), "This looks like units or a second header: it has text above numbers.");
    }
    int label = 0;
    while (last.cell(label).isEmpty()) {
      label++;
    }
    if (headings.get(label).type() == null && Cells.isTotal(last.cell(label))) {
      throw layout.doubt(last.number(), "This looks like a row of totals.");
    }
  }
}
