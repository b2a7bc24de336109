package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks the policies in a container's definition, and writes Azure's defaults into it. */
final class ContainerPolicies {
  private static final int MAX_INDEX_PATHS = 1500;
  private static final int MAX_COMPOSITE_INDEXES = 100;
  private static final int MAX_COMPOSITE_PATHS = 8;

  private ContainerPolicies() {}

  static void settle(ObjectNode definition) {
    settleIndexing(object(definition, "indexingPolicy"));
    if (TimeToLive.of(definition).isOn()
        && definition.at("/indexingPolicy/indexingMode").asText().equals("none")) {
      throw badRequest("Time to live cannot be on while the indexing mode is none.");
    }
    UniqueKeys.of(definition);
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
    policy.put("indexingMode", "consistent");
    if (included.isEmpty() && excluded.isEmpty()) {
      included.addObject().put("path", "/*");
      excluded.addObject().put("path", "/\"_etag\"/?");
    }
    included.forEach(entry -> settleOlderIndexes(policy, entry));
    if (!Collections.disjoint(settlePaths(included), settlePaths(excluded))) {
      throw badRequest("The indexing policy both includes and excludes the same path.");
    }
    if (!included.findValuesAsText("path").contains("/*")
        && !excluded.findValuesAsText("path").contains("/*")) {
      throw badRequest("The indexing policy must either include or exclude the root path, /*.");
    }
    if (policy.hasNonNull("spatialIndexes")) {
      settlePaths(array(policy, "spatialIndexes"));
    }
    if (policy.hasNonNull("compositeIndexes")) {
      settleComposites(array(policy, "compositeIndexes"));
    }
  }

  /** Every path has a range index at full precision, so only the kind Spatial still matters. */
  private static void settleOlderIndexes(ObjectNode policy, JsonNode entry) {
    ArrayNode types = policy.arrayNode();
    for (JsonNode index : entry.path("indexes")) {
      if (index.path("kind").asText().equalsIgnoreCase("Spatial")) {
        types.add(index.path("dataType").asText());
      }
    }
    if (!types.isEmpty()) {
      array(policy, "spatialIndexes")
          .addObject()
          .put("path", entry.path("path").asText())
          .set("types", types);
    }
    if (entry instanceof ObjectNode object) {
      object.remove("indexes");
    }
  }

  private static Set<PolicyPath> settlePaths(ArrayNode entries) {
    if (entries.size() > MAX_INDEX_PATHS) {
      throw badRequest("An indexing policy may list " + MAX_INDEX_PATHS + " paths of each kind.");
    }
    Set<PolicyPath> paths = new HashSet<>();
    for (JsonNode entry : entries) {
      String path = entry.path("path").asText();
      paths.add(PolicyPath.parse(path));
      ((ObjectNode) entry).put("path", path.equals("/") ? "/*" : path);
    }
    return paths;
  }

  private static void settleComposites(ArrayNode indexes) {
    if (indexes.size() > MAX_COMPOSITE_INDEXES) {
      throw badRequest("A container may have " + MAX_COMPOSITE_INDEXES + " composite indexes.");
    }
    for (JsonNode index : indexes) {
      if (!index.isArray() || index.size() < 2 || index.size() > MAX_COMPOSITE_PATHS) {
        throw badRequest("A composite index must list 2 to " + MAX_COMPOSITE_PATHS + " paths.");
      }
      Set<List<String>> paths = new HashSet<>();
      for (JsonNode part : index) {
        if (!paths.add(PolicyPath.parsePlain(part.path("path").asText()))) {
          throw badRequest("A composite index lists the path " + part.get("path") + " twice.");
        }
        settleChoice((ObjectNode) part, "order", "ascending", "descending");
      }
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
