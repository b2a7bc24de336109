package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;

/**
 * A write that a failover lost.
 *
 * @param id names this entry in the conflicts feed
 * @param operationType create, replace or delete
 * @param content the item that the write concerned
 * @param resource the whole entry, as the REST API shows it
 */
public record Conflict(String id, String operationType, Item content, JsonNode resource) {
  static Conflict parse(ByteString resource, Json json) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    return new Conflict(
        tree.path("id").asText(),
        tree.path("operationType").asText(),
        new Item(ByteString.copyFromUtf8(tree.path("content").asText()), json),
        tree);
  }
}
