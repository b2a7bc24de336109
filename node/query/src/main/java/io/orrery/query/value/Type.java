package io.orrery.query.value;

/** In the order in which ORDER BY sorts them. */
public enum Type {
  UNDEFINED,
  NULL,
  BOOLEAN,
  NUMBER,
  STRING,
  ARRAY,
  OBJECT;

  public boolean isPrimitive() {
    return this != UNDEFINED && this != ARRAY && this != OBJECT;
  }
}
