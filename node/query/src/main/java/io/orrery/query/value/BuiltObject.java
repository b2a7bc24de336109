package io.orrery.query.value;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.protobuf.ByteString;
import io.orrery.query.QueryLimits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object that a query made, or a parameter. */
final class BuiltObject extends JsonObject {
  private final Map<String, Value> members = new LinkedHashMap<>();
  private long weight = 8;

  BuiltObject(List<String> names, List<? extends Value> values) {
    for (int i = 0; i < names.size(); i++) {
      Value value = values.get(i);
      if (value.isDefined()) {
        members.put(names.get(i), value);
        weight += names.get(i).length() + value.weight();
      }
    }
    QueryLimits.checkValueSize(weight);
  }

  @Override
  @Nullable ByteString stored() {
    return null;
  }

  @Override
  public long weight() {
    return weight;
  }

  @Override
  public Value get(PropertyName name) {
    return members.getOrDefault(name.text, UNDEFINED);
  }

  @Override
  public Map<String, Value> members() {
    return members;
  }
}
