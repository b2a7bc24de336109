package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import java.time.Duration;

/** A read of one item. */
public final class Read extends Operation<ItemResponse> {
  Read(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        Call.Kind.READ,
        request.setConsistency(transport.settings().consistency()),
        response -> new ItemResponse(response, transport.settings().json()));
    this.scope = scope;
  }

  /** Reads at this level, which may not be stronger than the account's. */
  @CanIgnoreReturnValue
  public Read consistency(ConsistencyLevel level) {
    request.setConsistency(level);
    return this;
  }

  /** Asks this region's endpoint and no other. */
  @CanIgnoreReturnValue
  public Read region(String name) {
    region = name;
    return this;
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public Read sessionToken(String token) {
    request.setSessionToken(token);
    return this;
  }

  /** Answers 304, without the item, if the item still has this ETag. */
  @CanIgnoreReturnValue
  public Read ifNoneMatch(String etag) {
    request.getReadItemBuilder().setIfNoneMatch(etag);
    return this;
  }

  @CanIgnoreReturnValue
  @Override
  public Read timeout(Duration limit) {
    super.timeout(limit);
    return this;
  }
}
