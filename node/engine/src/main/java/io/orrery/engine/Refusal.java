package io.orrery.engine;

import io.orrery.model.OrreryException;
import io.orrery.proto.api.Response;

/** An error response that says more than an {@link OrreryException} can. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Response response;

  Refusal(Response.Builder response) {
    super(response.getMessage(), null, false, false);
    this.response = response.build();
  }

  static OrreryException notWriteRegion(String region) {
    return new OrreryException(403, 3, "The region " + region + " does not take writes.");
  }

  static OrreryException regionRemoved(String region) {
    return new OrreryException(
        403, 1008, "The region " + region + " cannot serve this read just now. Ask another.");
  }

  static Refusal throttled(String why) {
    return new Refusal(OrreryException.overloaded(why).toResponse().toBuilder());
  }

  static Refusal overBudget(int retryAfterMillis) {
    return new Refusal(
        throttled(
                "Request rate is large: the partition has used its request units. Nothing was changed.")
            .response
            .toBuilder()
            .setRetryAfterMillis(retryAfterMillis));
  }

  Response response() {
    return response;
  }
}
