package io.orrery.client;

import io.orrery.proto.api.Response;

/** An operation of a batch failed, with this status, and so none of them was applied. */
public final class BatchException extends OrreryException {
  private static final long serialVersionUID = 1L;

  private final int index;

  BatchException(int index, Response culprit) {
    super(
        culprit.getStatus(),
        culprit.getSubStatus(),
        ("The batch failed at index " + index + ". " + culprit.getMessage()).strip(),
        false);
    this.index = index;
  }

  /** Which operation failed, counted from 0. */
  public int index() {
    return index;
  }
}
