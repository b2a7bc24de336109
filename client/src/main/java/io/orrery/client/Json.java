package io.orrery.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Converts between objects and the JSON that travels in requests and responses. */
record Json(ObjectMapper mapper) {
  /** Skips the system properties that a class does not declare, and keeps a number's digits. */
  static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  static final Json DEFAULT = new Json(MAPPER);

  ByteString encode(Object value) {
    if (value instanceof byte[] bytes) {
      return ByteString.copyFrom(bytes);
    }
    if (value instanceof String text) {
      return ByteString.copyFromUtf8(text);
    }
    if (value instanceof Item item) {
      return item.content();
    }
    try {
      return UnsafeByteOperations.unsafeWrap(mapper.writeValueAsBytes(value));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Cannot write the item as JSON: " + e.getMessage(), e);
    }
  }

  /** For a value inside a request, where a String is a JSON string. */
  JsonNode value(@Nullable Object value) {
    return value instanceof Item item ? item.tree() : mapper.valueToTree(value);
  }

  <T> T decode(ByteString json, Class<T> type) {
    try {
      return mapper.readValue(json.newInput(), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  JsonNode tree(ByteString json) {
    return decode(json, JsonNode.class);
  }
}
