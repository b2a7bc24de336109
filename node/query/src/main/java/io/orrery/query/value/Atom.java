package io.orrery.query.value;

/** The values that have no content. */
public enum Atom implements Value {
  UNDEFINED,
  NULL,
  FALSE,
  TRUE;

  public static Atom of(boolean value) {
    return value ? TRUE : FALSE;
  }

  @Override
  public Type type() {
    return switch (this) {
      case UNDEFINED -> Type.UNDEFINED;
      case NULL -> Type.NULL;
      case FALSE, TRUE -> Type.BOOLEAN;
    };
  }
}
