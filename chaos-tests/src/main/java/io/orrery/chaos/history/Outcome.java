package io.orrery.chaos.history;

/** How an operation ended. */
public enum Outcome {
  OK,
  /** Its condition did not hold. It changed nothing, but it did see the data. */
  REFUSED,
  /** It changed nothing and saw nothing. */
  FAILED,
  /** No answer settles it: it may take effect at any time after its start, or never. */
  UNKNOWN
}
