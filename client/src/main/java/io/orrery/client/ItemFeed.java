package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;

/** A container's items. Each page is read from one partition at one moment. */
public final class ItemFeed extends Feed<Item> {
  ItemFeed(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        Call.Kind.READ,
        request.setConsistency(transport.settings().consistency()),
        paged -> paged.getReadFeedBuilder().getPageBuilder(),
        content -> new Item(content, transport.settings().json()));
    this.scope = scope;
  }

  /** Lists only the items under a partition key, or under a prefix of a hierarchical one. */
  @CanIgnoreReturnValue
  public ItemFeed key(Key key) {
    request.getReadFeedBuilder().setKey(key.message());
    return this;
  }

  /** Reads at this level, which may not be stronger than the account's. */
  @CanIgnoreReturnValue
  public ItemFeed consistency(ConsistencyLevel level) {
    request.setConsistency(level);
    return this;
  }

  /** Asks this region's endpoint and no other. */
  @CanIgnoreReturnValue
  public ItemFeed region(String name) {
    region = name;
    return this;
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public ItemFeed sessionToken(String token) {
    request.setSessionToken(token);
    return this;
  }

  @CanIgnoreReturnValue
  @Override
  public ItemFeed pageSize(int maxItems) {
    super.pageSize(maxItems);
    return this;
  }
}
