package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;

/**
 * What a container is created or redefined with. A policy that is not set has its default in a new
 * container, and stays as it is in one that is redefined.
 *
 * @param keyPaths one partition key path, or up to three for a hierarchical key
 * @param keyVersion the version of the partition key's hash, 1 or 2
 * @param policies a JSON object with those properties of Cosmos DB's definition that are set
 */
public record ContainerSpec(
    String id, List<String> keyPaths, int keyVersion, Capacity capacity, String policies) {
  private static final String TTL = "defaultTtl";

  public ContainerSpec {
    keyPaths = List.copyOf(keyPaths);
  }

  public static ContainerSpec of(String id, String... keyPaths) {
    return new ContainerSpec(id, List.of(keyPaths), 2, Capacity.DEFAULT, "{}");
  }

  public ContainerSpec withKeyVersion(int version) {
    return new ContainerSpec(id, keyPaths, version, capacity, policies);
  }

  public ContainerSpec withCapacity(Capacity throughput) {
    return new ContainerSpec(id, keyPaths, keyVersion, throughput, policies);
  }

  /** Takes Cosmos DB's JSON, in which an empty object is the default policy. */
  public ContainerSpec withIndexingPolicy(String json) {
    return with("indexingPolicy", parse(json));
  }

  /** Items expire this long after their last write, unless their own {@code ttl} says otherwise. */
  public ContainerSpec withDefaultTtl(Duration ttl) {
    if (ttl.toSeconds() < 1 || ttl.toSeconds() > Integer.MAX_VALUE || ttl.toNanosPart() != 0) {
      throw new IllegalArgumentException(
          "A time to live is whole seconds, from 1 to " + Integer.MAX_VALUE + ": " + ttl);
    }
    return with(TTL, IntNode.valueOf((int) ttl.toSeconds()));
  }

  /** Only the items that have a {@code ttl} of their own expire. */
  public ContainerSpec withItemTtlOnly() {
    return with(TTL, IntNode.valueOf(-1));
  }

  /** No item expires. */
  public ContainerSpec withoutTtl() {
    return with(TTL, NullNode.getInstance());
  }

  /** Adds a rule that no two items of a logical partition have the same values at these paths. */
  public ContainerSpec withUniqueKey(String... paths) {
    ObjectNode policy = parse(policies).withObjectProperty("uniqueKeyPolicy");
    ArrayNode key = policy.withArrayProperty("uniqueKeys").addObject().putArray("paths");
    List.of(paths).forEach(key::add);
    return with("uniqueKeyPolicy", policy);
  }

  /** A new container as Cosmos DB's JSON. */
  public String definition() {
    return over("{}");
  }

  /** The definition, with whatever it does not set taken from another. */
  String over(String other) {
    ObjectNode resource = parse(other).put("id", id);
    ObjectNode key = resource.putObject("partitionKey");
    key.put("kind", keyPaths.size() > 1 ? "MultiHash" : "Hash").put("version", keyVersion);
    keyPaths.forEach(key.putArray("paths")::add);
    resource.setAll(parse(policies));
    if (resource.path(TTL).isNull()) {
      resource.remove(TTL);
    }
    return resource.toString();
  }

  private ContainerSpec with(String name, JsonNode value) {
    String next = parse(policies).set(name, value).toString();
    return new ContainerSpec(id, keyPaths, keyVersion, capacity, next);
  }

  private static ObjectNode parse(String json) {
    if (Json.DEFAULT.tree(ByteString.copyFromUtf8(json)) instanceof ObjectNode object) {
      return object;
    }
    throw new IllegalArgumentException("A policy must be a JSON object: " + json);
  }
}
