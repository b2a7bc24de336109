package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.regex.Pattern;

/** Checks the policies in a container's definition, and writes Azure's defaults into it. */
final class ContainerPolicies {
  private static final Pattern INDEX_PATH = Pattern.compile("/|(/.+)?/[*?]");

  private ContainerPolicies() {}

  static void settle(ObjectNode definition) {
    if (definition.hasNonNull("defaultTtl")) {
      throw OrreryException.unsupported("time to live (defaultTtl)");
    }
    if (!definition.path("uniqueKeyPolicy").path("uniqueKeys").isEmpty()) {
      throw OrreryException.unsupported("unique keys (uniqueKeyPolicy)");
    }
    settleIndexing(object(definition, "indexingPolicy"));
    ObjectNode conflicts = object(definition, "conflictResolutionPolicy");
    boolean custom = settleChoice(conflicts, "mode", "LastWriterWins", "Custom").equals("Custom");
    conflicts.putIfAbsent("conflictResolutionPath", conflicts.textNode(custom ? "" : "/_ts"));
    conflicts.putIfAbsent("conflictResolutionProcedure", conflicts.textNode(""));
    settleChoice(object(definition, "geospatialConfig"), "type", "Geography", "Geometry");
  }

  /** Rewrites a property as the choice that it names in any case, or as the first if absent. */
  static String settleChoice(ObjectNode object, String name, String... choices) {
    String given = object.hasNonNull(name) ? object.get(name).asText() : choices[0];
    for (String choice : choices) {
      if (choice.equalsIgnoreCase(given)) {
        object.put(name, choice);
        return choice;
      }
    }
    throw badRequest(
        name + " must be " + String.join(" or ", choices) + ", not " + object.get(name) + ".");
  }

  private static void settleIndexing(ObjectNode policy) {
    boolean indexed =
        !settleChoice(policy, "indexingMode", "consistent", "lazy", "none").equals("none");
    policy.putIfAbsent("automatic", policy.booleanNode(indexed));
    ArrayNode included = array(policy, "includedPaths");
    ArrayNode excluded = array(policy, "excludedPaths");
    if (!indexed) {
      return;
    }
    if (included.isEmpty() && excluded.isEmpty()) {
      included.addObject().put("path", "/*");
      excluded.addObject().put("path", "/\"_etag\"/?");
    }
    boolean coversRoot = false;
    for (JsonNode entry : policy.arrayNode().addAll(included).addAll(excluded)) {
      String path = entry.path("path").asText();
      if (!INDEX_PATH.matcher(path).matches()) {
        throw badRequest("The index path '" + path + "' must start with / and end in /? or /*.");
      }
      coversRoot |= path.equals("/*") || path.equals("/");
    }
    if (!coversRoot) {
      throw badRequest("The indexing policy must either include or exclude the root path, /*.");
    }
  }

  private static ObjectNode object(ObjectNode parent, String name) {
    if (parent.hasNonNull(name) && !parent.get(name).isObject()) {
      throw badRequest(name + " must be an object.");
    }
    return parent.withObjectProperty(name);
  }

  private static ArrayNode array(ObjectNode parent, String name) {
    if (parent.hasNonNull(name) && !parent.get(name).isArray()) {
      throw badRequest(name + " must be an array.");
    }
    return parent.withArrayProperty(name);
  }
}
