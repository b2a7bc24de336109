package io.orrery.query.value;

import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object. None of its properties is undefined. */
public abstract sealed class JsonObject implements Value
    permits BuiltObject, RawObject, ItemObject {
  /** Leaves out whatever is undefined. */
  public static JsonObject of(List<String> names, List<? extends Value> values) {
    return new BuiltObject(names, values);
  }

  /** The object as compact JSON, if that is how it is held. */
  abstract @Nullable ByteString stored();

  @Override
  public final Type type() {
    return Type.OBJECT;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JsonObject object && members().equals(object.members());
  }

  @Override
  public final int hashCode() {
    return members().hashCode();
  }

  @Override
  public final String toString() {
    return JsonWriter.text(this);
  }
}
