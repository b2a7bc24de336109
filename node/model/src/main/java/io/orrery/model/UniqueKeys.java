package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Container;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Sets of paths whose values no two items of a logical partition may share. */
public record UniqueKeys(List<List<List<String>>> keys) {
  private static final int TERM_BYTES = 16;

  public static UniqueKeys of(Container container) {
    return of(Definitions.of(container));
  }

  static UniqueKeys of(JsonNode definition) {
    JsonNode given = definition.path("uniqueKeyPolicy").path("uniqueKeys");
    if (given.size() > Limits.MAX_UNIQUE_KEYS
        || !(given.isArray() || given.isMissingNode() || given.isNull())) {
      throw badRequest("uniqueKeys must be an array of up to " + Limits.MAX_UNIQUE_KEYS + " keys.");
    }
    return new UniqueKeys(given.valueStream().map(key -> paths(key.path("paths"))).toList());
  }

  /** One term for each key. Two items clash if they share one; a missing value counts as null. */
  public List<ByteString> terms(ByteString epk, Document document) {
    return keys.isEmpty()
        ? List.of()
        : JsonInput.withItemTree(document.body(), item -> terms(epk, item));
  }

  private List<ByteString> terms(ByteString epk, JsonNode item) {
    List<ByteString> terms = new ArrayList<>();
    for (List<List<String>> key : keys) {
      Hasher hasher =
          Hashing.sha256().newHasher().putInt(terms.size()).putBytes(epk.asReadOnlyByteBuffer());
      for (List<String> path : key) {
        JsonNode value = item;
        for (String name : path) {
          value = value.path(name);
        }
        hash(value, hasher);
      }
      terms.add(ByteString.copyFrom(hasher.hash().asBytes(), 0, TERM_BYTES));
    }
    return terms;
  }

  private static List<List<String>> paths(JsonNode paths) {
    if (!paths.isArray() || paths.isEmpty() || paths.size() > Limits.MAX_UNIQUE_KEY_PATHS) {
      throw badRequest("A unique key must list 1 to " + Limits.MAX_UNIQUE_KEY_PATHS + " paths.");
    }
    return paths.valueStream().map(path -> KeyPaths.names(path.asText())).toList();
  }

  private static void hash(JsonNode value, Hasher hasher) {
    switch (value.getNodeType()) {
      case STRING -> hashText(value.asText(), hasher);
      // Adding zero makes -0 and 0 the same.
      case NUMBER -> hasher.putChar('n').putDouble(value.asDouble() + 0.0);
      case BOOLEAN -> hasher.putChar(value.asBoolean() ? 't' : 'f');
      case ARRAY -> {
        hasher.putChar('[').putInt(value.size());
        value.forEach(element -> hash(element, hasher));
      }
      case OBJECT -> {
        hasher.putChar('{').putInt(value.size());
        value
            .propertyStream()
            .sorted(Map.Entry.comparingByKey())
            .forEach(
                member -> {
                  hashText(member.getKey(), hasher);
                  hash(member.getValue(), hasher);
                });
      }
      default -> hasher.putChar('0');
    }
  }

  private static void hashText(String text, Hasher hasher) {
    hasher.putChar('s').putInt(text.length()).putUnencodedChars(text);
  }
}
