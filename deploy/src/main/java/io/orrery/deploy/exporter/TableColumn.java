package io.orrery.deploy.exporter;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import io.orrery.deploy.files.CellType;
import io.orrery.deploy.files.Cells;
import io.orrery.deploy.files.Heading;
import io.orrery.deploy.items.Member;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes one property as a CSV column, in such a way that an import gives back its values. */
final class TableColumn {
  private final String name;
  private @Nullable CellType type;

  /** Whether an import might take the column for something else, unless it is told the type. */
  private boolean misleading;

  TableColumn(String name) {
    this.name = name;
    Heading bare = new Heading(name, null);
    misleading = name.isEmpty() || Cells.isDigits(name) || !Heading.parse(bare.cell()).equals(bare);
  }

  void survey(Member member) {
    CellType own = CellType.ANY;
    if (member.kind().isNumeric()) {
      own = CellType.NUMBER;
      misleading |= Cells.isLongInteger(member.text());
    } else if (member.kind().isBoolean()) {
      own = CellType.BOOLEAN;
    } else if (member.kind() == JsonToken.VALUE_STRING) {
      String text = member.text();
      own = fitsInCell(text) ? CellType.TEXT : CellType.ANY;
      misleading = misleading || text.equals(name) || Cells.isTotal(text) || looksTyped(text);
    }
    type = type == null || type == own ? own : CellType.ANY;
  }

  Heading heading() {
    CellType found = Objects.requireNonNullElse(type, CellType.TEXT);
    boolean idNotText = Ascii.equalsIgnoreCase(name, "id") && found != CellType.TEXT;
    return new Heading(name, misleading || idNotText || found == CellType.ANY ? found : null);
  }

  void write(@Nullable Member member, JsonGenerator csv) throws IOException {
    if (member == null) {
      csv.writeRawValue("");
    } else if (member.kind().isScalarValue() && member.kind() != JsonToken.VALUE_STRING) {
      csv.writeRawValue(member.text());
    } else {
      String text = member.text();
      boolean bare =
          type == CellType.TEXT
              || (fitsInCell(text) && !Cells.isJson(text) && Cells.number(text, null) == null);
      csv.writeString(
          bare && member.kind() == JsonToken.VALUE_STRING
              ? Cells.guard(text)
              : member
                  .value()
                  .toStringUtf8()
                  .replace(String.valueOf(Cells.UNDECODABLE), "\\uFFFF"));
    }
  }

  /** An id is text whatever it looks like. */
  private boolean looksTyped(String text) {
    return !name.equals("id")
        && (Cells.isDigits(text)
            || Cells.number(text, null) != null
            || Cells.needsDecimalMark(text)
            || Cells.isBoolean(text));
  }

  /** An empty cell means no value, and UTF-8 cannot hold half a surrogate pair. */
  private static boolean fitsInCell(String text) {
    return !text.isEmpty()
        && text.codePoints()
            .noneMatch(
                point ->
                    point == Cells.UNDECODABLE
                        || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE));
  }
}
