package io.orrery.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Item;
import java.util.Comparator;
import java.util.List;

/**
 * How a container resolves concurrent writes from different regions.
 *
 * @param path the names along the path of the number that decides; empty for the timestamp
 * @param procedure the id of the merge procedure, or empty
 */
public record ConflictPolicy(boolean lastWriterWins, List<String> path, String procedure) {
  private static final Comparator<Item> BY_TIME =
      Comparator.comparingLong(Item::getTimestamp).thenComparingInt(Item::getMillis);

  public static ConflictPolicy of(Container container) {
    return of(Definitions.of(container));
  }

  static ConflictPolicy of(JsonNode definition) {
    JsonNode policy = definition.path("conflictResolutionPolicy");
    String path = policy.path("conflictResolutionPath").asText("");
    String link = policy.path("conflictResolutionProcedure").asText("");
    if (policy.path("mode").asText().equals("Custom")) {
      return new ConflictPolicy(false, List.of(), link.substring(link.lastIndexOf('/') + 1));
    }
    return new ConflictPolicy(
        true,
        path.equals("/_ts") || !KeyPaths.isValid(path) ? List.of() : KeyPaths.names(path),
        "");
  }

  /**
   * The higher number wins, and any number beats none. Then the later write, then the confirmed
   * one.
   */
  public boolean prefers(Item offered, Item confirmed) {
    int order = Double.compare(number(offered), number(confirmed));
    return (order != 0 ? order : BY_TIME.compare(offered, confirmed)) > 0;
  }

  private double number(Item item) {
    return path.isEmpty() ? 0 : JsonInput.withItemTree(item.getBody(), this::numberIn);
  }

  private double numberIn(JsonNode item) {
    JsonNode value = item;
    for (String name : path) {
      value = value.path(name);
    }
    return value.isNumber() ? value.asDouble() : Double.NEGATIVE_INFINITY;
  }
}
