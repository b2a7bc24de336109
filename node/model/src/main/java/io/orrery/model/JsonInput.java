package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Utf8;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads JSON that a client sent, turning whatever is wrong with it into a 400. */
final class JsonInput {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.MAX_NESTING)
                  .maxNameLength(Limits.MAX_ITEM_BYTES)
                  .build())
          .build();

  /** Keeps the digits of a number, so that a patch leaves the rest of an item as it was. */
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              FACTORY
                  .copy()
                  .setStreamWriteConstraints(
                      StreamWriteConstraints.builder().maxNestingDepth(Limits.MAX_NESTING).build()))
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private static final ByteString BYTE_ORDER_MARK = ByteString.copyFromUtf8("\uFEFF");

  /** Consumes one value, whose first token is current. */
  interface ValueReader<T> {
    T read(JsonParser parser) throws IOException;
  }

  private JsonInput() {}

  /** Checks the encoding, which Jackson is lax about, and drops a byte order mark. */
  static byte[] utf8(String subject, ByteString json) {
    if (!json.isValidUtf8()) {
      throw badRequest(subject + " is not valid UTF-8.");
    }
    return json.substring(json.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.size() : 0)
        .toByteArray();
  }

  /** Reads the one value that {@code json} must consist of: an object, an array, or any. */
  static <T> T read(String subject, byte[] json, @Nullable JsonToken start, ValueReader<T> reader) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      JsonToken first = parser.nextToken();
      if (first == null || (start != null && first != start)) {
        String kind = start == JsonToken.START_ARRAY ? "array" : "object";
        throw badRequest(subject + " must be a JSON " + kind + ".");
      }
      T value = reader.read(parser);
      if (parser.nextToken() != null) {
        throw badRequest(subject + " is followed by more JSON.");
      }
      return value;
    } catch (JsonProcessingException e) {
      throw badRequest(subject + describe(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (NumberFormatException e) {
      throw badRequest(subject + " holds a number whose exponent is too large.");
    }
  }

  static JsonNode tree(String subject, ByteString json, @Nullable JsonToken start) {
    byte[] bytes = utf8(subject, json);
    if (bytes.length > Limits.MAX_JSON_TOKENS
        && read(subject, bytes, start, JsonInput::countTokens) > Limits.MAX_JSON_TOKENS) {
      throw badRequest(subject + " has more than " + Limits.MAX_JSON_TOKENS + " JSON tokens.");
    }
    return read(subject, bytes, start, MAPPER::readTree);
  }

  /** An item's tree can be thirty times its size, so a process holds one large one at a time. */
  static <T> T withItemTree(ByteString item, Function<JsonNode, T> reader) {
    Supplier<T> work =
        () ->
            reader.apply(
                read("The item", item.toByteArray(), JsonToken.START_OBJECT, MAPPER::readTree));
    if (item.size() <= Limits.MAX_JSON_TOKENS) {
      return work.get();
    }
    synchronized (JsonInput.class) {
      return work.get();
    }
  }

  static ByteString bytes(String subject, JsonNode tree) {
    try {
      return UnsafeByteOperations.unsafeWrap(MAPPER.writeValueAsBytes(tree));
    } catch (JsonProcessingException e) {
      throw badRequest(subject + describe(e));
    }
  }

  /** Also refuses half a surrogate pair, which JSON can spell but UTF-8 cannot hold. */
  static void checkLength(String subject, String text, int maxBytes) {
    int bytes;
    try {
      bytes = Utf8.encodedLength(text);
    } catch (IllegalArgumentException e) {
      throw badRequest(subject + " is not valid Unicode: it has an unpaired surrogate.");
    }
    if (bytes > maxBytes) {
      throw badRequest(subject + " is " + bytes + " bytes long; the limit is " + maxBytes + ".");
    }
  }

  private static int countTokens(JsonParser parser) throws IOException {
    int tokens = 1;
    while (!parser.getParsingContext().inRoot() && parser.nextToken() != null) {
      tokens++;
    }
    return tokens;
  }

  private static String describe(JsonProcessingException e) {
    String problem = e.getOriginalMessage();
    if (e instanceof StreamConstraintsException) {
      return " is past a limit: " + problem.replaceFirst(", from `.*`", "");
    }
    JsonLocation at = e.getLocation();
    String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    // Jackson appends advice and names that only mean something to its own callers.
    return " is not valid JSON"
        + where
        + ": "
        + problem.replaceFirst(
            "(?s)( \\((start marker|for \\w+ starting|not recog)|: enable `).*", "");
  }
}
