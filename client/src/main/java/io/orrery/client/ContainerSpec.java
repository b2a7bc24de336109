package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.List;

/**
 * What a container is created with.
 *
 * @param keyPaths one partition key path, or up to three for a hierarchical key
 * @param keyVersion the version of the partition key's hash, 1 or 2
 * @param indexingPolicy as Cosmos DB's JSON; an empty object is the default
 */
public record ContainerSpec(
    String id, List<String> keyPaths, int keyVersion, Capacity capacity, String indexingPolicy) {
  public ContainerSpec {
    keyPaths = List.copyOf(keyPaths);
  }

  public static ContainerSpec of(String id, String... keyPaths) {
    return new ContainerSpec(id, List.of(keyPaths), 2, Capacity.DEFAULT, "{}");
  }

  public ContainerSpec withKeyVersion(int version) {
    return new ContainerSpec(id, keyPaths, version, capacity, indexingPolicy);
  }

  public ContainerSpec withCapacity(Capacity throughput) {
    return new ContainerSpec(id, keyPaths, keyVersion, throughput, indexingPolicy);
  }

  public ContainerSpec withIndexingPolicy(String json) {
    return new ContainerSpec(id, keyPaths, keyVersion, capacity, json);
  }

  /** The container as Cosmos DB's JSON. */
  public String definition() {
    ObjectNode resource = Json.MAPPER.createObjectNode().put("id", id);
    ObjectNode key = resource.putObject("partitionKey");
    key.put("kind", keyPaths.size() > 1 ? "MultiHash" : "Hash").put("version", keyVersion);
    keyPaths.forEach(key.putArray("paths")::add);
    JsonNode policy = Json.DEFAULT.tree(ByteString.copyFromUtf8(indexingPolicy));
    if (!policy.equals(resource.objectNode())) {
      resource.set("indexingPolicy", policy);
    }
    return resource.toString();
  }
}
