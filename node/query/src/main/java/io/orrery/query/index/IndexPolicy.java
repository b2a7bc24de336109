package io.orrery.query.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.orrery.model.PolicyPath;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Item;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What a container's indexing policy asks for. Immutable. */
public final class IndexPolicy {
  /** What is indexed at one path and below it. */
  static final class Rule {
    final Map<Long, Rule> children = new HashMap<>();
    boolean indexed;
    boolean spatial;

    /** The rule for the children that have none of their own. */
    Rule rest = this;

    /** Whether a composite index uses the value here. */
    boolean composite;

    Rule child(long pathId) {
      return children.isEmpty() ? rest : children.getOrDefault(pathId, rest);
    }
  }

  static final ObjectMapper JSON = new ObjectMapper();

  /** These are made when an item is read, so no index holds them. */
  private static final Set<String> UNSTORED = Set.of("_rid", "_self", "_etag", "_attachments");

  public static final IndexPolicy DEFAULT = parse(ByteString.EMPTY);

  private final ByteString source;
  private final boolean enabled;
  private final List<PolicyPath> included;
  private final List<PolicyPath> excluded;
  private final List<PolicyPath> spatial;
  private final List<CompositeIndex> composites = new ArrayList<>();
  private final Rule root;

  private IndexPolicy(ByteString source, JsonNode policy) {
    this.source = source;
    enabled = !policy.path("indexingMode").asText().equals("none");
    included = paths(policy.path("includedPaths"));
    excluded = paths(policy.path("excludedPaths"));
    spatial = paths(policy.path("spatialIndexes"));
    for (JsonNode index : policy.path("compositeIndexes")) {
      composites.add(new CompositeIndex(index.valueStream().map(IndexPolicy::part).toList()));
    }
    List<List<String>> named = new ArrayList<>(List.of(List.of("id"), List.of("_ts")));
    List.of(included, excluded, spatial).forEach(list -> list.forEach(p -> named.add(p.steps())));
    composites.forEach(index -> index.parts().forEach(part -> named.add(part.path().steps())));
    root = compile(IndexPath.ROOT, named);
  }

  public static IndexPolicy of(Container container) {
    JsonNode definition = tree(container.getDefinition());
    JsonNode policy = definition.path("indexingPolicy");
    var essence = JSON.createObjectNode();
    if (policy.path("indexingMode").asText().equals("none")) {
      essence.put("indexingMode", "none");
    } else {
      List<String> lists = new ArrayList<>(List.of("includedPaths", "excludedPaths"));
      if (!definition.path("geospatialConfig").path("type").asText().equals("Geometry")) {
        lists.add("spatialIndexes");
      }
      for (String list : lists) {
        for (String path : new TreeSet<>(policy.path(list).findValuesAsText("path"))) {
          PolicyPath parsed = PolicyPath.parse(path);
          boolean implied =
              parsed.steps().isEmpty()
                  ? list.equals("includedPaths")
                  : UNSTORED.contains(parsed.steps().get(0));
          if (!implied) {
            essence.withArrayProperty(list).addObject().put("path", path);
          }
        }
      }
      if (!policy.path("compositeIndexes").isEmpty()) {
        essence.set("compositeIndexes", policy.get("compositeIndexes"));
      }
    }
    return essence.isEmpty() ? DEFAULT : parse(ByteString.copyFromUtf8(essence.toString()));
  }

  /** Reads what {@link #source} gave, or any settled {@code indexingPolicy} object. */
  public static IndexPolicy parse(ByteString source) {
    return new IndexPolicy(source, tree(source));
  }

  /** The policy without what makes no difference to an index. Empty for the default. */
  public ByteString source() {
    return source;
  }

  /** False in the mode none. */
  public boolean enabled() {
    return enabled;
  }

  public boolean includes(IndexPath path) {
    return stored(path) && rule(path).indexed;
  }

  public boolean includesSpatially(IndexPath path) {
    return stored(path) && rule(path).spatial;
  }

  public List<CompositeIndex> composites() {
    return List.copyOf(composites);
  }

  Rule root() {
    return root;
  }

  private static boolean stored(IndexPath path) {
    return !path.steps().isEmpty() && !UNSTORED.contains(path.steps().get(0));
  }

  private Rule rule(IndexPath path) {
    Rule rule = root;
    for (int depth = 1; depth <= path.steps().size(); depth++) {
      rule = rule.child(new IndexPath(path.steps().subList(0, depth)).id());
    }
    return rule;
  }

  /** The named paths all start with this one. */
  private Rule compile(IndexPath path, List<List<String>> named) {
    List<String> steps = path.steps();
    Rule rule = decide(steps, true);
    rule.rest = decide(steps, false);
    rule.indexed |= enabled && (steps.equals(List.of("id")) || steps.equals(List.of("_ts")));
    rule.composite =
        composites.stream().flatMap(c -> c.parts().stream()).anyMatch(p -> p.path().equals(path));
    Map<String, List<List<String>>> below = new HashMap<>();
    for (List<String> longer : named) {
      if (longer.size() > steps.size()) {
        below.computeIfAbsent(longer.get(steps.size()), step -> new ArrayList<>()).add(longer);
      }
    }
    below.forEach(
        (step, paths) -> {
          IndexPath child = path.property(step);
          rule.children.put(child.id(), compile(child, paths));
        });
    return rule;
  }

  /** For the path itself, or else for what lies below it and is named by no longer pattern. */
  private Rule decide(List<String> steps, boolean itself) {
    Rule rule = new Rule();
    int exclusion = specificity(excluded, steps, itself);
    rule.indexed = enabled && (exclusion < 0 || specificity(included, steps, itself) > exclusion);
    rule.spatial = enabled && specificity(spatial, steps, itself) >= 0;
    return rule;
  }

  /** Longer beats shorter, and /? beats /*. Negative if no pattern matches. */
  private static int specificity(List<PolicyPath> patterns, List<String> steps, boolean itself) {
    int best = -1;
    for (PolicyPath pattern : patterns) {
      int length = pattern.steps().size();
      boolean reaches =
          pattern.subtree() ? length <= steps.size() : itself && length == steps.size();
      if (reaches && steps.subList(0, length).equals(pattern.steps())) {
        best = Math.max(best, 2 * length + (pattern.subtree() ? 0 : 1));
      }
    }
    return best;
  }

  private static List<PolicyPath> paths(JsonNode entries) {
    return entries.findValuesAsText("path").stream().map(PolicyPath::parse).toList();
  }

  private static CompositeIndex.Part part(JsonNode part) {
    return new CompositeIndex.Part(
        new IndexPath(PolicyPath.parsePlain(part.path("path").asText())),
        part.path("order").asText().equals("descending"));
  }

  private static JsonNode tree(ByteString json) {
    try {
      return JSON.readTree(json.newInput());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How many index entries an item has, counting repeated values in an array. */
  public int terms(Item item) {
    return new Extractor(this, item).entries().size();
  }
}
