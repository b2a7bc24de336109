package io.orrery.chaos.history;

/** A history that cannot be read, or that does not fit the model it is checked against. */
public final class BadHistoryException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public BadHistoryException(String message) {
    super(message);
  }
}
