package io.orrery.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.WriteItem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells which operations may be on the same item. Those that are always get the same name. Others
 * seldom do, and it only makes one wait for the other.
 */
final class ItemNames {
  /** A key path that reads the same as a JSON pointer. */
  private static final Pattern PLAIN_PATH = Pattern.compile("(/[^/\"'~\\s\\p{Cntrl}]+)+");

  /** Version 1 of the key's hash looks no further. */
  private static final int SIGNIFICANT_CHARS = 100;

  private final List<JsonPointer> keyPaths = new ArrayList<>();
  private final Set<String> wanted = new HashSet<>(List.of("id"));

  ItemNames(List<String> paths) {
    if (paths.stream().allMatch(PLAIN_PATH.asMatchPredicate())) {
      paths.forEach(path -> keyPaths.add(JsonPointer.compile(path)));
      keyPaths.forEach(path -> wanted.add(path.getMatchingProperty()));
    }
  }

  String of(WriteItem step) {
    JsonNode item =
        switch (step.getKind()) {
          case CREATE, UPSERT, REPLACE -> wantedProperties(step.getBody());
          default -> Json.MAPPER.missingNode();
        };
    StringBuilder name = new StringBuilder(item.path("id").asText(step.getId()));
    PartitionKey key = step.getKey();
    for (int level = 0; level < keyPaths.size(); level++) {
      KeyValue value =
          level < key.getValuesCount()
              ? key.getValues(level)
              : Key.valueOf(item.at(keyPaths.get(level)));
      // Adding zero makes -0.0 and 0.0 one.
      name.append('/').append(value.getNumber() + 0.0);
      name.append(Ascii.truncate(value.getText(), SIGNIFICANT_CHARS, ""));
    }
    return name.toString();
  }

  private JsonNode wantedProperties(ByteString body) {
    ObjectNode found = Json.MAPPER.createObjectNode();
    try (JsonParser parser = Json.MAPPER.createParser(body.toByteArray())) {
      parser.nextToken();
      for (String name; found.size() < wanted.size() && (name = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        if (wanted.contains(name)) {
          found.set(name, parser.readValueAsTree());
        } else {
          parser.skipChildren();
        }
      }
    } catch (IOException malformed) {
      // The server will refuse it, and say why.
      return Json.MAPPER.missingNode();
    }
    return found;
  }
}
