package io.orrery.deploy.importer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.google.common.hash.Hashing;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.deploy.importer.Row.IdSource;
import io.orrery.deploy.items.Tokens;
import io.orrery.model.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Makes the rows of one pass: compact JSON, within the limits, with an id that is a string. */
final class RowMaker {
  static final String TOO_LARGE = "The item is larger than the limit of 2 MB.";
  private static final int DERIVED_ID_DIGITS = 32;
  static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Limits.MAX_ITEM_BYTES)
                  .maxNameLength(Limits.MAX_ITEM_BYTES)
                  .build())
          .build();

  private final ByteArrayOutputStream item = new ByteArrayOutputStream();
  private final boolean derivesIds;
  private long rows;

  /** Unless it {@code derivesIds}, a row without an id is left so. */
  RowMaker(boolean derivesIds) {
    this.derivesIds = derivesIds;
  }

  /** Consumes the object at whose start the parser is. */
  Row read(JsonParser parser, long line) throws IOException {
    item.reset();
    IdSource idSource = derivesIds ? IdSource.CONTENT : IdSource.GIVEN;
    try (JsonGenerator out = JSON.createGenerator(item)) {
      out.writeStartObject();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        JsonToken value = parser.nextToken();
        if (!name.equals("id")) {
          out.writeFieldName(name);
          copyValue(parser, out, line);
        } else if (value.isNumeric()) {
          idSource = IdSource.NUMBER;
          out.writeStringField(name, parser.getText());
        } else if (value != JsonToken.VALUE_NULL) {
          idSource = IdSource.GIVEN;
          out.writeFieldName(name);
          copyValue(parser, out, line);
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

  private void copyValue(JsonParser parser, JsonGenerator out, long line) throws IOException {
    int depth = 1;
    do {
      JsonToken token = parser.currentToken();
      Tokens.copy(parser, out);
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
}
