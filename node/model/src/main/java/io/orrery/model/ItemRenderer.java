package io.orrery.model;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Conflict;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what one container stores into the JSON that clients read. Thread-safe. */
public final class ItemRenderer {
  private static final Pattern CONFLICT_ID =
      Pattern.compile("(\\d{1,18})-(\\d{1,18})-(\\d{1,9})-((?:[0-9A-F]{2}){0,256})(-settled)?");

  private final int database;
  private final int container;
  private final List<String> keyPaths;
  private final String link;
  private final Etags etags;

  /** The system properties up to the value of _ts. Each item overwrites the parts that vary. */
  private final byte[] template;

  private final int ridAt;
  private final int selfRidAt;
  private final int etagAt;

  public ItemRenderer(Container container) {
    this.database = container.getDatabase();
    this.container = container.getNumber();
    keyPaths = List.copyOf(container.getKeyPathsList());
    link = ResourceIds.containerLink(database, this.container);
    etags = new Etags(this.container, 0);

    String rid = rid(ResourceIds.ITEM, 0);
    StringBuilder text = new StringBuilder(",\"_rid\":\"");
    ridAt = text.length();
    selfRidAt = text.append(rid).append("\",\"_self\":\"").append(link).append("docs/").length();
    etagAt = text.append(rid).append("/\",\"_etag\":").length() + "\"\\\"".length();
    text.append(JsonText.quote(etag(0))).append(",\"_attachments\":\"attachments/\",\"_ts\":");
    template = text.toString().getBytes(US_ASCII);
  }

  /** Appends the system properties to the stored bytes, which it does not parse. */
  public ByteString render(Item item) {
    ByteString body = item.getBody();
    byte[] timestamp = Long.toString(item.getTimestamp()).getBytes(US_ASCII);
    byte[] rid = ResourceIds.childAscii(database, container, ResourceIds.ITEM, item.getNumber());
    int tail = body.size() - 1;
    byte[] json = new byte[tail + template.length + timestamp.length + 1];
    body.copyTo(json, 0);
    System.arraycopy(template, 0, json, tail, template.length);
    System.arraycopy(rid, 0, json, tail + ridAt, rid.length);
    System.arraycopy(rid, 0, json, tail + selfRidAt, rid.length);
    Etags.setVersion(json, tail + etagAt, version(item));
    System.arraycopy(timestamp, 0, json, tail + template.length, timestamp.length);
    json[json.length - 1] = '}';
    return UnsafeByteOperations.unsafeWrap(json);
  }

  /** The ETag of an item with this version. */
  public String etag(long version) {
    return etags.of(version);
  }

  /** What the item's ETag holds. */
  public static long version(Item item) {
    return item.getVersion() != 0 ? item.getVersion() : item.getLsn();
  }

  /** Returns -1 when the ETag is not that of an item of this container. */
  public long versionOf(String etag) {
    return etags.versionOf(etag);
  }

  /** Renders a lost write as an entry of the conflicts feed. */
  public ByteString render(Conflict conflict) {
    Mutation lost = conflict.getLost();
    boolean settled = conflict.getState() == Conflict.State.SETTLED;
    // Partitions number their logs alike, so a position alone would not be unique.
    String id =
        String.join(
                "-",
                Long.toString(conflict.getEpoch()),
                Long.toString(conflict.getLsn()),
                Integer.toString(conflict.getIndex()),
                EffectiveKeys.toHex(lost.getEpk().toByteArray()))
            + (settled ? "-settled" : "");
    String content =
        lost.getKind() == Mutation.Kind.DELETE
            ? deletedItem(lost)
            : render(lost.getItem()).toStringUtf8();
    long number = Hashing.murmur3_128().hashUnencodedChars(id).asLong();
    return new JsonText()
        .text("id", id)
        .text("resourceId", rid(ResourceIds.ITEM, lost.getItem().getNumber()))
        .text("resourceType", "document")
        .text("operationType", lost.getKind().name().toLowerCase(Locale.ROOT))
        .text("content", content)
        .json("settled", Boolean.toString(settled))
        .text("_rid", rid(ResourceIds.CONFLICT, number))
        .text("_self", link + "conflicts/" + id + "/")
        .text("_etag", etag(conflict.getLsn()))
        .number("_ts", conflict.getTimestamp())
        .toBytes();
  }

  /**
   * Returns the epoch, LSN and index that a conflict's id names, and in {@code lost.epk} the
   * effective key that tells which partition holds it. Throws a 404 for any other text.
   */
  public static Conflict conflictPosition(String id) {
    Matcher parts = CONFLICT_ID.matcher(id);
    if (!parts.matches()) {
      throw OrreryException.notFound("There is no conflict with the id '" + id + "'.");
    }
    ByteString epk = ByteString.copyFrom(EffectiveKeys.fromHex(parts.group(4)));
    return Conflict.newBuilder()
        .setEpoch(Long.parseLong(parts.group(1)))
        .setLsn(Long.parseLong(parts.group(2)))
        .setIndex(Integer.parseInt(parts.group(3)))
        .setLost(Mutation.newBuilder().setEpk(epk))
        .setState(parts.group(5) == null ? Conflict.State.OPEN : Conflict.State.SETTLED)
        .build();
  }

  private String rid(int kind, long number) {
    return ResourceIds.child(database, container, kind, number);
  }

  /** The least item that has the deleted one's id and partition key. */
  private String deletedItem(Mutation lost) {
    Skeleton item = new Skeleton();
    item.at(List.of("id")).json = JsonText.quote(lost.getId());
    for (int level = 0; level < lost.getKey().getValuesCount(); level++) {
      KeyValue value = lost.getKey().getValues(level);
      if (value.getValueCase() != KeyValue.ValueCase.VALUE_NOT_SET) {
        item.at(KeyPaths.names(keyPaths.get(level))).json = PartitionKeys.valueToJson(value);
      }
    }
    return item.toString();
  }

  /** A JSON value given as text, or else an object. */
  private static final class Skeleton {
    private final Map<String, Skeleton> members = new LinkedHashMap<>();
    String json = "";

    Skeleton at(List<String> path) {
      Skeleton value = this;
      for (String name : path) {
        value = value.members.computeIfAbsent(name, absent -> new Skeleton());
      }
      return value;
    }

    @Override
    public String toString() {
      JsonText object = new JsonText();
      members.forEach((name, value) -> object.json(name, value.toString()));
      return json.isEmpty() ? object.toString() : json;
    }
  }
}
