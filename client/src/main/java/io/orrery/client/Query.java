package io.orrery.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.Request;
import org.jspecify.annotations.Nullable;

/** The rows of a SQL query, which the server gathers from every partition that may hold some. */
public final class Query extends DataFeed<Query> {
  private final Transport transport;
  private final ArrayNode parameters = Json.MAPPER.createArrayNode();

  Query(Transport transport, Call.Scope scope, Request.Builder request) {
    super(
        transport,
        scope,
        request,
        paged -> paged.getQueryBuilder().getScopeBuilder().getPageBuilder());
    this.transport = transport;
  }

  /** Gives a value, which Jackson maps, to a parameter such as {@code @name}. */
  @CanIgnoreReturnValue
  public Query with(String name, @Nullable Object value) {
    parameters.addObject().put("name", name).set("value", transport.settings().json().value(value));
    request.getQueryBuilder().setParameters(ByteString.copyFromUtf8(parameters.toString()));
    return this;
  }

  /** Looks only at the items under a partition key, or under a prefix of a hierarchical one. */
  @CanIgnoreReturnValue
  public Query key(Key key) {
    request.getQueryBuilder().getScopeBuilder().setKey(key.message());
    return this;
  }

  @Override
  Query self() {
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
