package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.orrery.deploy.files.Cells;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The objects in a JSON array, in JSON Lines, or in an array inside an outer object. */
final class JsonRows implements RowSource {
  /** How a page of Azure's REST API begins. */
  private static final Pattern AZURE_PAGE =
      Pattern.compile("\\s*\\{\\s*\"_rid\"\\s*:\\s*\"[^\"]*\"\\s*,\\s*\"Documents\"\\s*:\\s*\\[");

  /** Starts a pass. */
  interface Opener {
    JsonParser open() throws IOException;
  }

  private final Opener opener;
  private final @Nullable String array;
  private final boolean derivesIds;
  private long line;
  private boolean sawArray;

  JsonRows(Opener opener, @Nullable String array, boolean derivesIds) {
    this.opener = opener;
    this.array = array;
    this.derivesIds = derivesIds;
  }

  static JsonRows in(InputFile file, @Nullable String array, boolean derivesIds)
      throws IOException {
    return new JsonRows(
        () ->
            file.hasStatedEncoding()
                ? RowMaker.JSON.createParser(file.text())
                : RowMaker.JSON.createParser(file.bytes()),
        array == null && AZURE_PAGE.matcher(file.head()).lookingAt() ? "Documents" : array,
        derivesIds);
  }

  @Override
  public boolean isList() {
    return sawArray;
  }

  @Override
  public List<String> notes() {
    return List.of();
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    line = 0;
    try (JsonParser parser = opener.open()) {
      try {
        readFile(parser, new RowMaker(derivesIds), visitor);
      } catch (StreamConstraintsException e) {
        boolean longText = String.valueOf(e.getMessage()).startsWith("String");
        throw ImportException.at(line, longText ? RowMaker.TOO_LARGE : plain(e));
      } catch (JsonProcessingException e) {
        throw malformed(parser, e);
      } catch (CharConversionException e) {
        throw InputFile.undecodable(parser.currentLocation().getLineNr());
      }
    }
  }

  private void readFile(JsonParser parser, RowMaker maker, Visitor visitor) throws IOException {
    for (JsonToken token; (token = parser.nextToken()) != null; ) {
      if (token == JsonToken.START_ARRAY && array == null) {
        readArray(parser, maker, visitor);
      } else if (array == null) {
        readItem(parser, maker, visitor);
      } else {
        readOuter(parser, maker, visitor);
      }
    }
  }

  private void readOuter(JsonParser parser, RowMaker maker, Visitor visitor) throws IOException {
    long start = parser.currentTokenLocation().getLineNr();
    boolean found = false;
    for (String name; (name = parser.nextFieldName()) != null; ) {
      if (parser.nextToken() == JsonToken.START_ARRAY && name.equals(array)) {
        found = true;
        readArray(parser, maker, visitor);
      } else {
        parser.skipChildren();
      }
    }
    if (!found) {
      throw ImportException.at(start, "Expected an object with an array named '" + array + "'.");
    }
  }

  private void readArray(JsonParser parser, RowMaker maker, Visitor visitor) throws IOException {
    sawArray = true;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      readItem(parser, maker, visitor);
    }
  }

  private void readItem(JsonParser parser, RowMaker maker, Visitor visitor) throws IOException {
    line = parser.currentTokenLocation().getLineNr();
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw ImportException.at(
          line,
          "An item must be a JSON object; the file must be an array of them, or one on each line.");
    }
    Row row = maker.read(parser, line);
    if (parser.getInputSource() instanceof InputStreamReader
        && row.json().toStringUtf8().indexOf(Cells.UNDECODABLE) >= 0) {
      throw InputFile.undecodable(line);
    }
    visitor.visit(row);
  }

  private ImportException malformed(JsonParser parser, JsonProcessingException e) {
    JsonLocation at = e.getLocation() == null ? parser.currentLocation() : e.getLocation();
    if (e.getOriginalMessage().contains("UTF-8")) {
      return InputFile.undecodable(at.getLineNr());
    }
    // An item that is cut short is noticed only where the next one begins.
    String start =
        parser.getParsingContext().inRoot() || line == 0 || line == at.getLineNr()
            ? ""
            : ", in or after the item that starts on line " + line;
    return ImportException.at(
        at.getLineNr(), "Not valid JSON at column " + at.getColumnNr() + start + ": " + plain(e));
  }

  /** Drops the advice and the names that mean something only to Jackson's own callers. */
  static String plain(JsonProcessingException e) {
    String problem =
        e.getOriginalMessage()
            .replaceFirst(
                "(?s)( \\((start marker|for \\w+ starting|not recog)|: enable `|, from `).*", "");
    if (problem.matches("Unexpected character \\('[]}]'.*(start field name|expected a value)")) {
      return "a value is missing, or a comma is left over before the closing bracket.";
    }
    return problem.endsWith("?") ? problem : problem + ".";
  }
}
