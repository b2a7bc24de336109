package io.orrery.query.value;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.QueryLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array. It never holds undefined. */
public final class JsonArray implements Value {
  public static final JsonArray EMPTY = of();

  private final List<Value> elements;
  private final long weight;

  private JsonArray(List<Value> elements, long weight) {
    this.elements = elements;
    this.weight = weight;
  }

  public static JsonArray of(Value... values) {
    return of(Arrays.asList(values));
  }

  /** Leaves out whatever is undefined. */
  public static JsonArray of(Iterable<? extends Value> values) {
    List<Value> elements = new ArrayList<>();
    long weight = 8;
    for (Value value : values) {
      if (value.isDefined()) {
        elements.add(value);
        weight += value.weight();
        QueryLimits.checkValueSize(weight);
      }
    }
    return new JsonArray(elements, weight);
  }

  @Override
  public Type type() {
    return Type.ARRAY;
  }

  @Override
  public long weight() {
    return weight;
  }

  @Override
  public Value at(long index) {
    return index >= 0 && index < elements.size() ? elements.get((int) index) : UNDEFINED;
  }

  @Override
  public List<Value> elements() {
    return elements;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonArray array && elements.equals(array.elements);
  }

  @Override
  public int hashCode() {
    return elements.hashCode();
  }

  @Override
  public String toString() {
    return JsonWriter.text(this);
  }
}
