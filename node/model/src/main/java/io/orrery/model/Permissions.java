package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.Target;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Permission;
import io.orrery.proto.catalog.User;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A user's permissions as Cosmos DB's JSON. */
public final class Permissions {
  private static final String SUBJECT = "The permission";
  private static final Splitter SEGMENTS = Splitter.on('/').omitEmptyStrings();

  /** Version 1 of the hash takes keys that begin with the same 100 characters for one. */
  private static final int V1_DISTINCT_BYTES = 99;

  private Permissions() {}

  public static String parseId(ByteString json) {
    return Definitions.id(SUBJECT, Definitions.read(SUBJECT, json));
  }

  /** Checks a definition, and fills in the id, the mode and the scope. */
  public static Permission parse(ByteString json, Function<Target, Container> containers) {
    ObjectNode definition = Definitions.read(SUBJECT, json);
    String id = Definitions.id(SUBJECT, definition);
    String mode = definition.path("permissionMode").asText();
    if (!mode.equalsIgnoreCase("Read") && !mode.equalsIgnoreCase("All")) {
      throw badRequest("The permission's permissionMode must be Read or All.");
    }
    List<String> link = SEGMENTS.splitToList(definition.path("resource").asText());
    boolean item = link.size() == 6 && link.get(4).equals("docs");
    if ((link.size() != 4 && !item) || !link.get(0).equals("dbs") || !link.get(2).equals("colls")) {
      throw badRequest(
          "The permission's resource must be dbs/DATABASE/colls/CONTAINER, or that followed by"
              + " /docs/ITEM.");
    }
    boolean byRid = ResourceIds.isDatabase(link.get(1));
    Container container =
        containers.apply(
            Target.newBuilder()
                .setDatabase(link.get(1))
                .setContainer(link.get(3))
                .setByRid(byRid)
                .build());
    Permission.Builder permission =
        Permission.newBuilder()
            .setId(id)
            .setWrites(mode.equalsIgnoreCase("All"))
            .setContainer(container.getNumber());
    if (definition.hasNonNull("resourcePartitionKey")) {
      permission.setKey(key(definition.get("resourcePartitionKey"), container));
    }
    if (item) {
      if (byRid || permission.getKey().getValuesCount() != container.getKeyPathsCount()) {
        throw badRequest(
            "A permission on an item must link to it by ids rather than _rids, and give its whole"
                + " partition key in resourcePartitionKey.");
      }
      JsonInput.checkLength("The item's id", link.get(5), Limits.MAX_ID_BYTES);
      permission.setItem(link.get(5));
    }
    return permission.build();
  }

  public static Optional<Permission> find(User user, String id, boolean byRid) {
    return user.getPermissionsList().stream()
        .filter(permission -> id.equals(byRid ? rid(user, permission) : permission.getId()))
        .findFirst();
  }

  public static Permission require(User user, String id, boolean byRid) {
    return find(user, id, byRid)
        .orElseThrow(() -> OrreryException.notFound("There is no permission '" + id + "'."));
  }

  /** The link is that of the permission's container, by ids. */
  public static ByteString render(User user, Permission permission, String link, String token) {
    JsonText json =
        new JsonText()
            .text("id", permission.getId())
            .text("permissionMode", permission.getWrites() ? "All" : "Read")
            .text(
                "resource",
                permission.getItem().isEmpty() ? link : link + "/docs/" + permission.getItem());
    if (permission.hasKey()) {
      json.json("resourcePartitionKey", PartitionKeys.toJson(permission.getKey()));
    }
    String rid = rid(user, permission);
    return json.text("_rid", rid)
        .text("_self", Users.selfLink(user) + "permissions/" + rid + "/")
        .text("_etag", etag(permission))
        .text("_token", token)
        .number("_ts", permission.getTimestamp())
        .toBytes();
  }

  public static String etag(Permission permission) {
    return Etags.ofResource(permission.getNumber(), permission.getVersion());
  }

  private static PartitionKey key(JsonNode given, Container container) {
    // The JavaScript SDK also sends a lone value.
    PartitionKey key =
        PartitionKeys.fromJson(given.isArray() ? given.toString() : "[" + given + "]");
    if (key.getValuesCount() == 0 || key.getValuesCount() > container.getKeyPathsCount()) {
      throw badRequest(
          "The permission's resourcePartitionKey has %d values, and the container's key has %d."
              .formatted(key.getValuesCount(), container.getKeyPathsCount()));
    }
    if (container.getKeyScheme() == KeyScheme.HASH_V1) {
      JsonInput.checkLength(
          "Under version 1 of the hash, the permission's key",
          key.getValues(0).getText(),
          V1_DISTINCT_BYTES);
    }
    return key;
  }

  private static String rid(User user, Permission permission) {
    return ResourceIds.permission(user.getDatabase(), user.getNumber(), permission.getNumber());
  }
}
