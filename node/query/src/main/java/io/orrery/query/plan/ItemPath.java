package io.orrery.query.plan;

import com.google.common.collect.Lists;
import io.orrery.query.function.Operators;
import io.orrery.query.index.IndexPath;
import io.orrery.query.syntax.Operator;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.stream.Stream;

/** A way into an item. A step is a name, an index, or null for each element of an array. */
public record ItemPath(List<Value> steps) {
  static final ItemPath ROOT = new ItemPath(List.of());

  public static ItemPath of(IndexPath path) {
    return new ItemPath(path.steps().stream().<Value>map(Text::new).toList());
  }

  ItemPath then(Value step) {
    return new ItemPath(Stream.concat(steps.stream(), Stream.of(step)).toList());
  }

  ItemPath elements() {
    return then(Atom.NULL);
  }

  /** Whether it has only names, so that an index has exactly one entry for it per item. */
  public boolean isPlain() {
    return !steps.isEmpty() && steps.stream().allMatch(Text.class::isInstance);
  }

  boolean iterates() {
    return steps.contains(Atom.NULL);
  }

  /** An index does not tell the elements of an array apart. */
  public IndexPath indexPath() {
    IndexPath path = IndexPath.ROOT;
    for (Value step : steps) {
      path = step instanceof Text name ? path.property(name.value()) : path.elements();
    }
    return path;
  }

  public Value read(Value item) {
    Value value = item;
    for (Value step : steps) {
      value = Operators.binary(Operator.MEMBER, value, step);
    }
    return value;
  }

  /** The least item that has this value at a plain path. */
  public Value itemWith(Value value) {
    Value item = value;
    for (Value step : Lists.reverse(steps)) {
      item = JsonObject.of(List.of(((Text) step).value()), List.of(item));
    }
    return item;
  }
}
