package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;

/** A stored item, system properties included, or a query's row. It is parsed only when asked. */
public final class Item {
  private final ByteString content;
  private final Json json;

  Item(ByteString content, Json json) {
    this.content = content;
    this.json = json;
  }

  /** The item as JSON in UTF-8. */
  public byte[] bytes() {
    return content.toByteArray();
  }

  public JsonNode tree() {
    return json.tree(content);
  }

  /** Maps the item to a class with the client's Jackson mapper. */
  public <T> T as(Class<T> type) {
    return json.decode(content, type);
  }

  /** The item as JSON. */
  @Override
  public String toString() {
    return content.toStringUtf8();
  }

  ByteString content() {
    return content;
  }
}
