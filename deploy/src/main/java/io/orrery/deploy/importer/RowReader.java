package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.google.common.hash.Hashing;
import com.google.common.io.CountingInputStream;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.deploy.importer.Row.IdSource;
import io.orrery.model.Limits;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the objects in a JSON array or in JSON Lines, holding one at a time. */
final class RowReader implements Closeable {
  private static final String TOO_LARGE = "The item is larger than the limit of 2 MB.";
  private static final int DERIVED_ID_DIGITS = 32;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Limits.MAX_ITEM_BYTES)
                  .maxNameLength(Limits.MAX_ITEM_BYTES)
                  .build())
          .build();

  private final CountingInputStream input;
  private final JsonParser parser;
  private final ByteArrayOutputStream item = new ByteArrayOutputStream();
  private long rows;
  private long line;
  private boolean sawArray;

  RowReader(Path file) throws IOException {
    input = new CountingInputStream(Files.newInputStream(file));
    parser = JSON.createParser(input);
  }

  long bytesRead() {
    return input.getCount();
  }

  boolean sawArray() {
    return sawArray;
  }

  /** Returns null at the end of the file. */
  @Nullable Row next() throws IOException {
    try {
      return advance() ? readRow() : null;
    } catch (StreamConstraintsException e) {
      boolean longText = String.valueOf(e.getMessage()).startsWith("String");
      throw ImportException.at(line, longText ? TOO_LARGE : plain(e));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation() == null ? parser.currentLocation() : e.getLocation();
      // An item that is cut short is noticed only where the next one begins.
      String start =
          parser.getParsingContext().inRoot() || line == 0 || line == at.getLineNr()
              ? ""
              : ", in or after the item that starts on line " + line;
      throw ImportException.at(
          at.getLineNr(), "Not valid JSON at column " + at.getColumnNr() + start + ": " + plain(e));
    } catch (CharConversionException e) {
      throw ImportException.at(parser.currentLocation().getLineNr(), "Not Unicode text.");
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  private boolean advance() throws IOException {
    for (JsonToken token; (token = parser.nextToken()) != null; ) {
      if (token == JsonToken.START_OBJECT) {
        line = parser.currentTokenLocation().getLineNr();
        return true;
      }
      if (token == JsonToken.START_ARRAY && parser.getParsingContext().getParent().inRoot()) {
        sawArray = true;
      } else if (token != JsonToken.END_ARRAY) {
        throw ImportException.at(
            parser.currentTokenLocation().getLineNr(),
            "An item must be a JSON object; the file must be an array of them, or one on each line.");
      }
    }
    return false;
  }

  private Row readRow() throws IOException {
    item.reset();
    IdSource idSource = IdSource.CONTENT;
    try (JsonGenerator out = JSON.createGenerator(item)) {
      out.writeStartObject();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        out.writeFieldName(name);
        boolean numeric = parser.nextToken().isNumeric();
        if (name.equals("id")) {
          idSource = numeric ? IdSource.NUMBER : IdSource.GIVEN;
        }
        if (numeric && name.equals("id")) {
          out.writeString(parser.getText());
        } else {
          copyValue(out);
        }
      }
      if (idSource == IdSource.CONTENT) {
        out.flush();
        String hash = Hashing.sha256().hashBytes(item.toByteArray()).toString();
        out.writeStringField("id", hash.substring(0, DERIVED_ID_DIGITS));
      }
      out.writeEndObject();
    }
    return new Row(++rows, line, UnsafeByteOperations.unsafeWrap(item.toByteArray()), idSource);
  }

  private void copyValue(JsonGenerator out) throws IOException {
    int depth = 1;
    do {
      JsonToken token = parser.currentToken();
      if (token.isNumeric()) {
        // As written, so that no digit is lost to a double.
        out.writeNumber(parser.getText());
      } else {
        out.copyCurrentEvent(parser);
      }
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth > Limits.MAX_NESTING) {
        throw ImportException.at(
            line, "The item is nested deeper than the limit of " + Limits.MAX_NESTING + " levels.");
      }
      if (item.size() > Limits.MAX_ITEM_BYTES) {
        throw ImportException.at(line, TOO_LARGE);
      }
    } while (depth > 1 && parser.nextToken() != null);
  }

  /** Drops the advice and the names that mean something only to Jackson's own callers. */
  private static String plain(JsonProcessingException e) {
    String problem =
        e.getOriginalMessage()
            .replaceFirst(
                "(?s)( \\((start marker|for \\w+ starting|not recog)|: enable `|, from `).*", "");
    if (problem.matches("Unexpected character \\('[]}]'.*(start field name|expected a value)")) {
      return "a value is missing, or a comma is left over before the closing bracket.";
    }
    if (problem.contains("UTF-8")) {
      return problem + "; save the file as UTF-8.";
    }
    return problem.endsWith("?") ? problem : problem + ".";
  }
}
