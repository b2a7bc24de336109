package io.orrery.client;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Suppliers;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** One entry of a change feed. It is parsed only when asked. */
public final class Change {
  /** What happened to the item. */
  public enum Type {
    CREATE,
    REPLACE,
    DELETE,
    /** Created or replaced: a feed of latest versions does not know which. */
    LATEST
  }

  private static final int EMPTY_OBJECT_BYTES = 2;

  private final ByteString content;
  private final Json json;
  private final Supplier<Map<String, ByteString>> parts = Suppliers.memoize(this::split);
  private final Supplier<JsonNode> metadata =
      Suppliers.memoize(() -> part("metadata").orElseThrow().tree());

  Change(ByteString content, Json json) {
    this.content = content;
    this.json = json;
  }

  public Type type() {
    return Type.valueOf(
        metadata.get().path("operationType").asText("latest").toUpperCase(Locale.ROOT));
  }

  /** The item after the change; empty for a delete. */
  public Optional<Item> current() {
    return part("current");
  }

  /** The item before a replace or a delete, in a feed of all versions and deletes. */
  public Optional<Item> previous() {
    return part("previous");
  }

  public String id() {
    JsonNode id = metadata.get().path("id");
    return (id.isTextual() ? id : current().orElseThrow().tree().path("id")).asText();
  }

  /** Rises within a partition. The changes of one transaction share it. */
  public long lsn() {
    return metadata.get().path("lsn").asLong();
  }

  /** When the change was committed, to the second. */
  public Instant time() {
    return Instant.ofEpochSecond(metadata.get().path("crts").asLong());
  }

  /** Whether this is the delete of an item whose time to live ran out. */
  public boolean expired() {
    return metadata.get().path("timeToLiveExpired").asBoolean();
  }

  /** The entry as Cosmos DB's JSON. */
  @Override
  public String toString() {
    return content.toStringUtf8();
  }

  private Optional<Item> part(String name) {
    return Optional.ofNullable(parts.get().get(name))
        .filter(object -> object.size() > EMPTY_OBJECT_BYTES)
        .map(object -> new Item(object, json));
  }

  /** Slices rather than trees, so that an item keeps the bytes that it was written with. */
  private Map<String, ByteString> split() {
    Map<String, ByteString> found = new HashMap<>();
    try (JsonParser parser = Json.MAPPER.createParser(content.toByteArray())) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; ) {
        boolean isObject = parser.nextToken() == JsonToken.START_OBJECT;
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        if (isObject) {
          found.put(name, content.substring(start, (int) parser.currentLocation().getByteOffset()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }
}
