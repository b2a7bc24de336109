package io.orrery.deploy.importer;

import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.Cells;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the type of a CSV column from all its cells, so that 90210 is text where 02134 is among the
 * others.
 */
final class ColumnSurvey {
  private static final Pattern THOUSANDS_POINT = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

  /** A number with a currency or a unit, or negative as accountants write it. */
  private static final Pattern ADORNED =
      Pattern.compile("[-(]?\\p{Sc}?\\h?\\d[\\d.,]*+(?:[-)%]|\\h?\\p{Sc}|\\h[^\\s\\d]{1,3})?");

  private record Sighting(long line, String cell) {}

  private final String name;
  private final @Nullable Character decimalMark;
  private final boolean pointsMayGroup;
  private long values;
  private long booleans;
  private long numbers;

  /** Cells that are no number by any reading. */
  private long words;

  private long adorned;
  private boolean sawDecimalPoint;
  private @Nullable Sighting firstWord;
  private @Nullable Sighting firstCode;
  private @Nullable Sighting firstComma;
  private @Nullable Sighting firstThousandsPoint;

  ColumnSurvey(String name, @Nullable Character decimalMark, char delimiter) {
    this.name = name;
    this.decimalMark = decimalMark;
    // Spreadsheets write semicolons where the comma is the decimal mark.
    this.pointsMayGroup = decimalMark == null && delimiter == ';';
  }

  void add(long line, String cell) {
    if (cell.isEmpty()) {
      return;
    }
    values++;
    String number = Cells.number(cell, decimalMark);
    if (number != null && !Cells.isLongInteger(number)) {
      numbers++;
      if (pointsMayGroup && THOUSANDS_POINT.matcher(cell).matches()) {
        firstThousandsPoint = first(firstThousandsPoint, line, cell);
      } else {
        sawDecimalPoint |= cell.indexOf('.') >= 0;
      }
    } else if (number != null || Cells.isDigits(cell)) {
      firstCode = first(firstCode, line, cell);
    } else if (decimalMark == null && Cells.needsDecimalMark(cell)) {
      firstComma = first(firstComma, line, cell);
    } else {
      words++;
      adorned += adorned == words - 1 && ADORNED.matcher(cell).matches() ? 1 : 0;
      booleans += Cells.isBoolean(cell) ? 1 : 0;
      firstWord = first(firstWord, line, cell);
    }
  }

  /** Whether it would be a column of numbers, were it not for this line. */
  boolean isNumbersBut(long line) {
    return words == 1 && values > 2 && firstWord != null && firstWord.line() == line;
  }

  CellType type() throws ImportException {
    Sighting doubtful = firstComma != null || sawDecimalPoint ? firstComma : firstThousandsPoint;
    if (doubtful != null && words == 0 && firstCode == null) {
      throw ImportException.at(
          doubtful.line(),
          ("%s in the column %s depends on the decimal mark. Give --decimal , or --decimal . for"
                  + " numbers, or --type %s.")
              .formatted(
                  ImportException.quote(doubtful.cell()), ImportException.quote(name), as("text")));
    }
    return values == booleans
        ? CellType.BOOLEAN
        : values == numbers ? CellType.NUMBER : CellType.TEXT;
  }

  /** Says why a column that is mostly numbers is text. */
  Optional<String> note() {
    if (firstWord != null && adorned == words) {
      return Optional.of(whyText(firstWord) + ", which is more than a plain number.");
    }
    if (values == numbers || words * 2 > values) {
      return Optional.empty();
    }
    if (firstCode != null) {
      return Optional.of(whyText(firstCode) + ", which as a number might not keep its digits.");
    }
    return Optional.ofNullable(firstWord)
        .map(word -> whyText(word) + ". To have its numbers as numbers: --type " + as("any") + ".");
  }

  private String whyText(Sighting cause) {
    return "The column %s is text, because line %d has %s"
        .formatted(ImportException.quote(name), cause.line(), ImportException.quote(cause.cell()));
  }

  private String as(String type) {
    return ImportException.quote(name + "=" + type);
  }

  private static Sighting first(@Nullable Sighting earlier, long line, String cell) {
    return earlier != null ? earlier : new Sighting(line, ImportException.shorten(cell));
  }
}
