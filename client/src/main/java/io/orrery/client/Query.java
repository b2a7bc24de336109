package io.orrery.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.Request;
import org.jspecify.annotations.Nullable;

/** The rows of a SQL query, which the server gathers from every partition that may hold some. */
public final class Query extends Feed<Item> {
  private final Transport transport;
  private final ArrayNode parameters = Json.MAPPER.createArrayNode();

  Query(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        Call.Kind.READ,
        request.setConsistency(transport.settings().consistency()),
        paged -> paged.getQueryBuilder().getScopeBuilder().getPageBuilder(),
        content -> new Item(content, transport.settings().json()));
    this.transport = transport;
    this.scope = scope;
  }

  /** Gives a value, which Jackson maps, to a parameter such as {@code @name}. */
  @CanIgnoreReturnValue
  public Query with(String name, @Nullable Object value) {
    parameters
        .addObject()
        .put("name", name)
        .set("value", transport.settings().json().mapper().valueToTree(value));
    request.getQueryBuilder().setParameters(ByteString.copyFromUtf8(parameters.toString()));
    return this;
  }

  /** Looks only at the items under a partition key, or under a prefix of a hierarchical one. */
  @CanIgnoreReturnValue
  public Query key(Key key) {
    request.getQueryBuilder().getScopeBuilder().setKey(key.message());
    return this;
  }

  /** Reads at this level, which may not be stronger than the account's. */
  @CanIgnoreReturnValue
  public Query consistency(ConsistencyLevel level) {
    request.setConsistency(level);
    return this;
  }

  /** Asks this region's endpoint and no other. */
  @CanIgnoreReturnValue
  public Query region(String name) {
    region = name;
    return this;
  }

  /** Sends this token in place of the session's. */
  @CanIgnoreReturnValue
  public Query sessionToken(String token) {
    request.setSessionToken(token);
    return this;
  }

  @CanIgnoreReturnValue
  @Override
  public Query pageSize(int maxItems) {
    super.pageSize(maxItems);
    return this;
  }

  /** Yields lines of text that say how the query would run, without running it. */
  public Operation<String> explain() {
    Request.Builder asked = request.build().toBuilder();
    asked.getQueryBuilder().setMode(QueryOperation.Mode.EXPLAIN);
    return new Operation<>(
        transport, Call.Kind.LOOKUP, asked, response -> response.getBody().toStringUtf8());
  }
}
