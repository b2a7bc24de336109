package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.Request;

/** A container's items. Each page is read from one partition at one moment. */
public final class ItemFeed extends DataFeed<ItemFeed> {
  ItemFeed(Transport transport, Call.Scope scope, Request.Builder request) {
    super(transport, scope, request, paged -> paged.getReadFeedBuilder().getPageBuilder());
  }

  /** Lists only the items under a partition key, or under a prefix of a hierarchical one. */
  @CanIgnoreReturnValue
  public ItemFeed key(Key key) {
    request.getReadFeedBuilder().setKey(key.message());
    return this;
  }

  @Override
  ItemFeed self() {
    return this;
  }
}
