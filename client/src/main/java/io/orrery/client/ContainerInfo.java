package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import java.util.List;

/** A container as the catalog describes it. */
public record ContainerInfo(
    String id, String rid, String etag, List<String> keyPaths, int keyVersion) {
  static ContainerInfo parse(ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    JsonNode key = tree.path("partitionKey");
    return new ContainerInfo(
        tree.path("id").asText(),
        tree.path("_rid").asText(),
        tree.path("_etag").asText(),
        key.path("paths").valueStream().map(JsonNode::asText).toList(),
        key.path("version").asInt(1));
  }
}
