package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import java.util.List;
import java.util.OptionalInt;

/**
 * A container as the catalog describes it.
 *
 * @param defaultTtl in seconds; -1 if only items with a {@code ttl} expire, and empty if none does
 * @param uniqueKeys the paths of each unique key
 * @param definition all of it, as Cosmos DB's JSON
 */
public record ContainerInfo(
    String id,
    String rid,
    String etag,
    List<String> keyPaths,
    int keyVersion,
    OptionalInt defaultTtl,
    List<List<String>> uniqueKeys,
    String definition) {
  static ContainerInfo parse(ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    JsonNode key = tree.path("partitionKey");
    JsonNode ttl = tree.path("defaultTtl");
    return new ContainerInfo(
        tree.path("id").asText(),
        tree.path("_rid").asText(),
        tree.path("_etag").asText(),
        paths(key),
        key.path("version").asInt(1),
        ttl.isNumber() ? OptionalInt.of(ttl.asInt()) : OptionalInt.empty(),
        tree.at("/uniqueKeyPolicy/uniqueKeys").valueStream().map(ContainerInfo::paths).toList(),
        resource.toStringUtf8());
  }

  private static List<String> paths(JsonNode key) {
    return key.path("paths").valueStream().map(JsonNode::asText).toList();
  }
}
