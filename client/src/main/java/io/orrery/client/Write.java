package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;
import java.time.Duration;

/** A write of one item. However often the client has to send it, it is applied at most once. */
public final class Write extends Operation<ItemResponse> {
  Write(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        Call.Kind.WRITE,
        request,
        response -> new ItemResponse(response, transport.settings().json()));
    this.scope = scope;
  }

  /** Fails with 412 unless the item has this ETag. */
  @CanIgnoreReturnValue
  public Write ifMatch(String etag) {
    if (etag.isEmpty()) {
      throw new IllegalArgumentException("An empty ETag would make the write unconditional");
    }
    request.getWriteItemBuilder().setIfMatch(etag);
    return this;
  }

  /** Fails with 400 unless the item's body has this partition key. */
  @CanIgnoreReturnValue
  public Write key(Key key) {
    request.getWriteItemBuilder().setKey(key.message());
    return this;
  }

  /** Leaves the item out of the answer. */
  @CanIgnoreReturnValue
  public Write minimal() {
    request.getWriteItemBuilder().setMinimal(true);
    return this;
  }

  /** Asks this region's endpoint and no other; fails with 403/3 if it is not the write region. */
  @CanIgnoreReturnValue
  public Write region(String name) {
    region = name;
    return this;
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public Write sessionToken(String token) {
    request.setSessionToken(token);
    return this;
  }

  @CanIgnoreReturnValue
  @Override
  public Write timeout(Duration limit) {
    super.timeout(limit);
    return this;
  }
}
