package io.orrery.engine;

import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestId;

/** A call's partition has been split, so its request must be routed again. */
final class Moved extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final RequestId id;
  private final boolean inDoubt;

  Moved(RequestId id, boolean inDoubt) {
    super(null, null, false, false);
    this.id = id;
    this.inDoubt = inDoubt;
  }

  /** Both halves know the outcomes of their parent's writes, so one in doubt applies once. */
  Request reroute(Request request) {
    if (!inDoubt) {
      return request;
    }
    Request.Builder again =
        request.toBuilder().setId(request.hasId() ? request.getId() : id).setRetry(true);
    // Told that the range is gone, an SDK would send the writes again as new ones.
    again.getTargetBuilder().clearAddressedRangeId();
    if (again.hasBatch()) {
      again.getBatchBuilder().clearRangeId();
    }
    return again.build();
  }
}
