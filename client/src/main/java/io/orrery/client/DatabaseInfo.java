package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;

/** A database as the catalog describes it. */
public record DatabaseInfo(String id, String rid, String etag) {
  static DatabaseInfo parse(ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    return new DatabaseInfo(
        tree.path("id").asText(), tree.path("_rid").asText(), tree.path("_etag").asText());
  }
}
