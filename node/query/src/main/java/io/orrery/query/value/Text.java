package io.orrery.query.value;

import io.orrery.query.QueryLimits;

/** A string. */
public record Text(String value) implements Value {
  public Text {
    QueryLimits.checkValueSize(value.length());
  }

  @Override
  public Type type() {
    return Type.STRING;
  }

  @Override
  public long weight() {
    return 8L + value.length();
  }
}
