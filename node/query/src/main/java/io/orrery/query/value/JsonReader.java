package io.orrery.query.value;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads JSON that may be malformed. */
public final class JsonReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(2 * Limits.MAX_NESTING)
                  .maxTokenCount(Long.MAX_VALUE)
                  .build())
          .build();

  private JsonReader() {}

  /**
   * Undefined unless the text is exactly one JSON value. Throws a 400 if it has too many tokens.
   */
  public static Value parse(String json) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      Value value = parser.nextToken() == null ? UNDEFINED : read(parser);
      return parser.nextToken() == null ? value : UNDEFINED;
    } catch (IOException e) {
      return UNDEFINED;
    }
  }

  private static Value read(JsonParser parser) throws IOException {
    if (parser.currentTokenCount() > Limits.MAX_JSON_TOKENS) {
      throw OrreryException.badRequest(
          "A query may be given JSON of up to " + Limits.MAX_JSON_TOKENS + " tokens.");
    }
    JsonToken token = parser.currentToken();
    if (!token.isStructStart()) {
      return switch (token) {
        case VALUE_STRING -> new Text(parser.getText());
        case VALUE_TRUE -> TRUE;
        case VALUE_FALSE -> FALSE;
        case VALUE_NULL -> Atom.NULL;
        default -> Num.parse(parser.getText());
      };
    }
    List<String> names = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    while (!parser.nextToken().isStructEnd()) {
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        names.add(parser.currentName());
      } else {
        values.add(read(parser));
      }
    }
    return token == JsonToken.START_ARRAY ? JsonArray.of(values) : JsonObject.of(names, values);
  }
}
