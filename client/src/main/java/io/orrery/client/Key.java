package io.orrery.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionKey;
import org.jspecify.annotations.Nullable;

/** A partition key: one value for each of the container's key paths. */
public record Key(PartitionKey message) {
  /** Stands, in {@link #of}, for a path that the item does not have. */
  public static final Object UNDEFINED = KeyValue.getDefaultInstance();

  /** Each value is a String, a Number, a Boolean, null or {@link #UNDEFINED}. */
  public static Key of(@Nullable Object first, @Nullable Object... rest) {
    PartitionKey.Builder key = PartitionKey.newBuilder().addValues(encode(first));
    // Java passes a lone trailing null as the array itself.
    for (Object value : rest == null ? new Object[] {null} : rest) {
      key.addValues(encode(value));
    }
    return new Key(key.build());
  }

  /** Undefined for anything that cannot be a key's value. */
  static KeyValue valueOf(JsonNode node) {
    return encode(
        switch (node.getNodeType()) {
          case STRING -> node.textValue();
          case NUMBER -> node.numberValue();
          case BOOLEAN -> node.booleanValue();
          case NULL -> null;
          default -> UNDEFINED;
        });
  }

  private static KeyValue encode(@Nullable Object value) {
    if (value instanceof String text) {
      return KeyValue.newBuilder().setText(text).build();
    }
    if (value instanceof Number number) {
      return KeyValue.newBuilder().setNumber(number.doubleValue()).build();
    }
    if (value instanceof Boolean flag) {
      return KeyValue.newBuilder().setBoolean(flag).build();
    }
    if (value instanceof KeyValue encoded) {
      return encoded;
    }
    if (value == null) {
      return KeyValue.newBuilder().setNull(Nothing.getDefaultInstance()).build();
    }
    throw new IllegalArgumentException(
        "A partition key value is a string, a number, a boolean or null, not a "
            + value.getClass().getName());
  }
}
