package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;
import java.util.List;

/** A write of one item. */
public final class Write extends WriteOperation<ItemResponse, Write> {
  Write(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        scope,
        request,
        response -> new ItemResponse(response, transport.settings().json()));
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

  /** Fails with 412 if the item has this ETag. */
  @CanIgnoreReturnValue
  public Write ifNoneMatch(String etag) {
    request.getWriteItemBuilder().setIfNoneMatch(etag);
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

  /** Runs these triggers, in order, before the write. */
  @CanIgnoreReturnValue
  public Write preTriggers(String... ids) {
    request.getWriteItemBuilder().addAllPreTriggers(List.of(ids));
    return this;
  }

  /** Runs these triggers, in order, after the write. If one throws, the write is undone. */
  @CanIgnoreReturnValue
  public Write postTriggers(String... ids) {
    request.getWriteItemBuilder().addAllPostTriggers(List.of(ids));
    return this;
  }

  @Override
  Write self() {
    return this;
  }
}
