package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyScheme;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Partition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Containers and their partition key ranges as Cosmos DB's JSON. */
public final class Containers {
  private static final String SUBJECT = "The container";
  private static final List<String> FEEDS =
      List.of("docs", "sprocs", "triggers", "udfs", "conflicts");

  private Containers() {}

  /** Checks a definition, and fills in the id, definition, key paths and key scheme. */
  public static Container parse(ByteString json) {
    ObjectNode definition = Definitions.read(SUBJECT, json);
    String id = Definitions.id(SUBJECT, definition);
    definition.remove(DocumentParser.SYSTEM_PROPERTIES);
    FEEDS.forEach(feed -> definition.remove("_" + feed));
    if (!(definition.get("partitionKey") instanceof ObjectNode key)) {
      throw badRequest("The container needs a partitionKey, such as {\"paths\": [\"/id\"]}.");
    }
    List<String> paths = keyPaths(key);
    KeyScheme scheme = settleScheme(key, paths.size());
    ContainerPolicies.settle(definition);
    return Container.newBuilder()
        .setId(id)
        .setDefinition(ByteString.copyFromUtf8(definition.toString()))
        .addAllKeyPaths(paths)
        .setKeyScheme(scheme)
        .build();
  }

  /** The container under another id, which is checked. */
  public static Container.Builder renamed(Container container, String id) {
    String definition = Definitions.of(container).put("id", id).toString();
    return container.toBuilder()
        .setId(id)
        .setDefinition(parse(ByteString.copyFromUtf8(definition)).getDefinition());
  }

  /** Throws a 400 unless {@code next} may replace {@code old}. */
  public static void checkReplace(Container old, Container next) {
    if (!old.getId().equals(next.getId())) {
      throw badRequest("A container's id cannot be changed.");
    }
    if (!old.getKeyPathsList().equals(next.getKeyPathsList())
        || old.getKeyScheme() != next.getKeyScheme()) {
      throw badRequest("A container's partition key (paths, kind and version) cannot be changed.");
    }
    if (!UniqueKeys.of(old).equals(UniqueKeys.of(next))) {
      throw badRequest("A container's unique keys cannot be changed.");
    }
  }

  public static ByteString render(Container container) {
    JsonText system =
        new JsonText()
            .text("_rid", ResourceIds.container(container.getDatabase(), container.getNumber()))
            .text("_self", link(container))
            .text("_etag", etag(container))
            .number("_ts", container.getTimestamp());
    FEEDS.forEach(feed -> system.text("_" + feed, feed + "/"));
    return system.appendTo(container.getDefinition());
  }

  public static String etag(Container container) {
    return Etags.ofResource(container.getNumber(), container.getVersion());
  }

  public static ByteString renderRange(Container container, Partition partition) {
    int rangeId = partition.getRangeId();
    // SDKs read a number of zero as "not a range".
    String rid =
        ResourceIds.child(
            container.getDatabase(), container.getNumber(), ResourceIds.RANGE, rangeId + 1L);
    return new JsonText()
        .text("id", Integer.toString(rangeId))
        .text("minInclusive", partition.getMinInclusive())
        .text("maxExclusive", partition.getMaxExclusive())
        .text("status", "online")
        .json(
            "parents",
            partition.getParentsList().stream()
                .map(parent -> "\"" + parent + "\"")
                .collect(Collectors.joining(",", "[", "]")))
        .text("_rid", rid)
        .text("_self", link(container) + "pkranges/" + rid + "/")
        .text("_etag", etag(container))
        .number("_ts", container.getTimestamp())
        .toBytes();
  }

  private static String link(Container container) {
    return ResourceIds.containerLink(container.getDatabase(), container.getNumber());
  }

  private static List<String> keyPaths(ObjectNode key) {
    JsonNode given = key.path("paths");
    if (!given.isArray() || given.isEmpty() || given.size() > Limits.MAX_KEY_LEVELS) {
      throw badRequest("partitionKey.paths must list 1 to " + Limits.MAX_KEY_LEVELS + " paths.");
    }
    List<String> paths = new ArrayList<>();
    List<List<String>> earlier = new ArrayList<>();
    for (JsonNode path : given) {
      List<String> names = KeyPaths.names(path.asText());
      if (DocumentParser.SYSTEM_PROPERTIES.contains(names.get(0))) {
        throw badRequest("The system property " + names.get(0) + " cannot be a partition key.");
      }
      if (earlier.stream()
          .anyMatch(other -> startsWith(names, other) || startsWith(other, names))) {
        throw badRequest("The partition key path " + path + " overlaps another.");
      }
      earlier.add(names);
      paths.add(path.asText());
    }
    return paths;
  }

  private static boolean startsWith(List<String> path, List<String> prefix) {
    return Collections.indexOfSubList(path, prefix) == 0;
  }

  /** Also writes the kind into the definition, where SDKs look for it. */
  private static KeyScheme settleScheme(ObjectNode key, int levels) {
    String kind = ContainerPolicies.settleChoice(key, "kind", "Hash", "MultiHash");
    String version = "";
    if (key.hasNonNull("version")) {
      // The Java SDK sends "V2", and the JavaScript SDK needs it back as a number.
      version =
          ContainerPolicies.settleChoice(key, "version", "1", "2", "V1", "V2").replace("V", "");
      key.put("version", Integer.parseInt(version));
    }
    if (kind.equals("MultiHash")) {
      if (version.equals("1")) {
        throw badRequest("A partition key of the kind MultiHash needs version 2.");
      }
      key.put("version", 2);
      return KeyScheme.MULTI_HASH;
    }
    if (levels > 1) {
      throw badRequest("A partition key with several paths needs the kind MultiHash.");
    }
    return version.equals("2") ? KeyScheme.HASH_V2 : KeyScheme.HASH_V1;
  }
}
