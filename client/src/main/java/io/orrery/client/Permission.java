package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.PartitionKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user may do in one container of its database.
 *
 * @param key narrows it to a partition key, or to a prefix of a hierarchical one
 * @param item narrows it to the item with this id, under a whole key
 */
public record Permission(
    String id, boolean writes, String container, @Nullable Key key, @Nullable String item) {

  /** A permission, and a fresh resource token for it. */
  public record Issued(Permission permission, String token) {
    /** Leaves out the token. */
    @Override
    public String toString() {
      return permission.toString();
    }
  }

  public static Permission read(String id, String container) {
    return new Permission(id, false, container, null, null);
  }

  public static Permission all(String id, String container) {
    return new Permission(id, true, container, null, null);
  }

  public Permission onKey(Key only) {
    return new Permission(id, writes, container, only, null);
  }

  public Permission onItem(String itemId, Key itemKey) {
    return new Permission(id, writes, container, itemKey, itemId);
  }

  static Issued parse(ByteString resource) {
    JsonNode tree = Json.DEFAULT.tree(resource);
    List<String> link = Splitter.on('/').splitToList(tree.path("resource").asText());
    PartitionKey.Builder key = PartitionKey.newBuilder();
    tree.path("resourcePartitionKey").forEach(value -> key.addValues(Key.valueOf(value)));
    return new Issued(
        new Permission(
            tree.path("id").asText(),
            tree.path("permissionMode").asText().equals("All"),
            link.get(3),
            key.getValuesCount() == 0 ? null : new Key(key.build()),
            link.size() > 5 ? link.get(5) : null),
        tree.path("_token").asText());
  }

  ByteString encode(String database) {
    if (container.contains("/") || (item != null && item.contains("/"))) {
      throw new IllegalArgumentException("An id must not contain '/'");
    }
    ObjectNode resource =
        Json.MAPPER
            .createObjectNode()
            .put("id", id)
            .put("permissionMode", writes ? "All" : "Read")
            .put(
                "resource",
                "dbs/" + database + "/colls/" + container + (item == null ? "" : "/docs/" + item));
    if (key != null) {
      ArrayNode values = resource.putArray("resourcePartitionKey");
      key.message().getValuesList().forEach(value -> values.add(json(value)));
    }
    return Json.DEFAULT.encode(resource);
  }

  private static JsonNode json(KeyValue value) {
    ObjectNode undefined = Json.MAPPER.createObjectNode();
    return switch (value.getValueCase()) {
      case VALUE_NOT_SET -> undefined;
      case NULL -> undefined.nullNode();
      case BOOLEAN -> undefined.booleanNode(value.getBoolean());
      case NUMBER -> undefined.numberNode(value.getNumber());
      case TEXT -> undefined.textNode(value.getText());
    };
  }
}
