package io.orrery.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import java.util.function.Function;

/** A feed of what a container holds, read at a consistency level and in a session. */
public abstract class DataFeed<S extends DataFeed<S>> extends Feed<Item> {
  DataFeed(
      Transport transport,
      Call.Scope scope,
      Request.Builder request,
      Function<Request.Builder, io.orrery.proto.api.Page.Builder> pageOf) {
    super(
        transport,
        Call.Kind.READ,
        request.setConsistency(transport.settings().consistency()),
        pageOf,
        content -> new Item(content, transport.settings().json()));
    this.scope = scope;
  }

  /** Reads at this level, which may not be stronger than the account's. */
  @CanIgnoreReturnValue
  public S consistency(ConsistencyLevel level) {
    request.setConsistency(level);
    return self();
  }

  /** Asks this region's endpoint and no other. */
  @CanIgnoreReturnValue
  public S region(String name) {
    region = name;
    return self();
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public S sessionToken(String token) {
    request.setSessionToken(token);
    return self();
  }

  @CanIgnoreReturnValue
  @Override
  public S pageSize(int maxItems) {
    super.pageSize(maxItems);
    return self();
  }

  abstract S self();
}
