package io.orrery.query.value;

import static io.orrery.query.value.Atom.UNDEFINED;

import java.util.List;
import java.util.Map;

/** A JSON value or undefined. Equality is structural and ignores the order of properties. */
public sealed interface Value permits Atom, Num, Text, JsonArray, JsonObject {
  Type type();

  /** Roughly the bytes that it takes. */
  default long weight() {
    return 8;
  }

  default boolean isDefined() {
    return this != UNDEFINED;
  }

  /** Undefined unless this is an object with that property. */
  default Value get(PropertyName name) {
    return UNDEFINED;
  }

  default Value get(String name) {
    return get(new PropertyName(name));
  }

  /** Undefined unless this is an array that long. */
  default Value at(long index) {
    return UNDEFINED;
  }

  /** Empty unless this is an array. */
  default List<Value> elements() {
    return List.of();
  }

  /** Empty unless this is an object. */
  default Map<String, Value> members() {
    return Map.of();
  }
}
