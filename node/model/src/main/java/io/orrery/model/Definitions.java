package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Container;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the definitions of databases and containers have in common. */
public final class Definitions {

  private static final CharMatcher NOT_IN_NAMES =
      CharMatcher.anyOf("/\\?#").or(CharMatcher.javaIsoControl());

  private Definitions() {}

  static ObjectNode read(String subject, ByteString json) {
    if (json.size() > Limits.MAX_DEFINITION_BYTES) {
      throw OrreryException.tooLarge(
          subject + "'s definition is over " + Limits.MAX_DEFINITION_BYTES + " bytes.");
    }
    return (ObjectNode) JsonInput.tree(subject, json, JsonToken.START_OBJECT);
  }

  /** A definition's id, and what it grants if it is a permission's. Empty if it is not valid. */
  public static String summary(ByteString json) {
    try {
      ObjectNode definition = read("It", json);
      return Stream.of("id", "permissionMode", "resource", "resourcePartitionKey")
          .map(definition::path)
          .filter(value -> !value.isMissingNode())
          .map(value -> value.isTextual() ? value.asText() : value.toString())
          .collect(Collectors.joining(" "));
    } catch (OrreryException invalid) {
      return "";
    }
  }

  static ObjectNode of(Container container) {
    return (ObjectNode)
        JsonInput.tree("The container", container.getDefinition(), JsonToken.START_OBJECT);
  }

  static String id(String subject, ObjectNode definition) {
    JsonNode node = definition.path("id");
    if (!node.isTextual() || node.asText().isEmpty()) {
      throw badRequest(subject + " needs an id, which must be a string that is not empty.");
    }
    String id = node.asText();
    if (id.length() > Limits.MAX_NAME_CHARS) {
      throw badRequest(subject + "'s id is over " + Limits.MAX_NAME_CHARS + " characters long.");
    }
    JsonInput.checkLength(subject + "'s id", id, Limits.MAX_ID_BYTES);
    if (NOT_IN_NAMES.matchesAnyOf(id) || id.endsWith(" ")) {
      throw badRequest(
          subject
              + "'s id must not contain '/', '\\', '?', '#' or a control character, or end in a"
              + " space.");
    }
    return id;
  }
}
