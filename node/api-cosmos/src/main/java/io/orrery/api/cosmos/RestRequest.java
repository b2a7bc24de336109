package io.orrery.api.cosmos;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.model.OrreryException.unsupported;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.AsciiString;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import io.orrery.model.QueryBody;
import io.orrery.model.Throughputs;
import io.orrery.proto.api.ConflictOperation;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.api.WriteItem;

/** The head of an HTTP request, which with a body translates into the engine's request. */
record RestRequest(HttpRequest http, ResourcePath path) {
  private enum Action {
    LIST,
    CREATE,
    READ,
    REPLACE,
    DELETE
  }

  Request translate(ByteString body) {
    Action action = action();
    Request.Builder request = Request.newBuilder().setTarget(target());
    if (path.kind().isInContainer()) {
      String strategy = header(Headers.READ_STRATEGY);
      String level = strategy.isEmpty() ? header(Headers.CONSISTENCY) : strategy;
      request.setConsistency(ConsistencyNames.parse(level));
      request.setSessionToken(header(Headers.SESSION_TOKEN));
    }
    if (action == Action.CREATE && isQuery()) {
      return request.setQuery(query(body)).build();
    }
    return switch (path.kind()) {
      case ACCOUNT -> request.setReadAccount(only(Action.READ, action)).build();
      case DATABASE -> request.setDatabase(resourceOperation(action, body)).build();
      case CONTAINER -> request.setContainer(resourceOperation(action, body)).build();
      case RANGE -> request.setReadRanges(only(Action.LIST, action)).build();
      case CONFLICT -> request.setConflict(conflictOperation(action)).build();
      case ITEM -> itemOperation(request, action, body).build();
    };
  }

  /** Empty when the header is absent. */
  String header(AsciiString name) {
    return http.headers().get(name, "");
  }

  boolean isRead() {
    return http.method().equals(HttpMethod.GET);
  }

  /** Also true of a request for a query's plan. */
  boolean isQuery() {
    return http.method().equals(HttpMethod.POST)
        && (flag(Headers.IS_QUERY)
            || flag(Headers.IS_QUERY_PLAN)
            || header(HttpHeaderNames.CONTENT_TYPE).startsWith("application/query+json"));
  }

  private QueryOperation.Builder query(ByteString body) {
    QueryOperation.Builder query =
        header(HttpHeaderNames.CONTENT_TYPE).startsWith("application/sql")
            ? QueryOperation.newBuilder().setText(body.toStringUtf8())
            : QueryBody.parse(body);
    if (has(Headers.QUERY_FEATURES)) {
      query.setSupportedFeatures(header(Headers.QUERY_FEATURES));
    }
    return query
        .setScope(readFeed())
        .setFanOutDisabled(!flag(Headers.ENABLE_FAN_OUT) && !has(Headers.PARTITION_KEY))
        .setMode(
            flag(Headers.IS_QUERY_PLAN)
                ? QueryOperation.Mode.PLAN
                : QueryOperation.Mode.RUN_FOR_SDK)
        .setSubject(
            switch (path.kind()) {
              case ITEM -> QueryOperation.Subject.ITEMS;
              case CONFLICT -> QueryOperation.Subject.CONFLICTS;
              case CONTAINER -> QueryOperation.Subject.CONTAINERS;
              case DATABASE -> QueryOperation.Subject.DATABASES;
              default -> throw methodNotAllowed();
            });
  }

  private Action action() {
    return switch (http.method().name()) {
      case "GET" -> path.isFeed() ? Action.LIST : Action.READ;
      case "POST" -> {
        refuseOtherPosts();
        yield allowedIf(path.isFeed(), Action.CREATE);
      }
      case "PUT" -> allowedIf(!path.isFeed(), Action.REPLACE);
      case "DELETE" -> allowedIf(!path.isFeed(), Action.DELETE);
      case "PATCH" -> throw unsupported("partial updates (patch)");
      default -> throw methodNotAllowed();
    };
  }

  private void refuseOtherPosts() {
    if (flag(Headers.IS_BATCH)) {
      throw unsupported("transactional batches or bulk operations");
    }
  }

  private Target.Builder target() {
    return Target.newBuilder()
        .setDatabase(path.database())
        .setContainer(path.container())
        .setByRid(path.byRid())
        .setIntendedContainerRid(header(Headers.INTENDED_CONTAINER));
  }

  private Request.Builder itemOperation(Request.Builder request, Action action, ByteString body) {
    return switch (action) {
      case LIST -> request.setReadFeed(readFeed());
      case READ ->
          request.setReadItem(
              ReadItem.newBuilder()
                  .setKey(key())
                  .setId(path.child())
                  .setIfNoneMatch(header(HttpHeaderNames.IF_NONE_MATCH)));
      case CREATE -> {
        boolean upsert = flag(Headers.IS_UPSERT);
        yield request.setWriteItem(
            writeItem(upsert ? WriteItem.Kind.UPSERT : WriteItem.Kind.CREATE).setBody(body));
      }
      case REPLACE -> request.setWriteItem(writeItem(WriteItem.Kind.REPLACE).setBody(body));
      case DELETE -> request.setWriteItem(writeItem(WriteItem.Kind.DELETE));
    };
  }

  private WriteItem.Builder writeItem(WriteItem.Kind kind) {
    if (has(Headers.PRE_TRIGGERS) || has(Headers.POST_TRIGGERS)) {
      throw unsupported("triggers");
    }
    WriteItem.Builder write =
        WriteItem.newBuilder()
            .setKind(kind)
            .setId(path.child())
            .setIfMatch(header(HttpHeaderNames.IF_MATCH))
            .setMinimal(header(Headers.PREFER).contains("return=minimal"));
    return kind == WriteItem.Kind.DELETE || has(Headers.PARTITION_KEY)
        ? write.setKey(key())
        : write;
  }

  private ReadFeed.Builder readFeed() {
    if (has(Headers.INCREMENTAL_FEED)) {
      throw unsupported("the change feed");
    }
    // The range's id may follow the container's _rid and a comma.
    String range = header(Headers.RANGE_ID);
    ReadFeed.Builder feed =
        ReadFeed.newBuilder()
            .setPage(page())
            .setRangeId(range.substring(range.indexOf(',') + 1))
            .setStartEpk(header(Headers.START_EPK))
            .setEndEpk(header(Headers.END_EPK));
    return has(Headers.PARTITION_KEY) ? feed.setKey(key()) : feed;
  }

  private ConflictOperation.Builder conflictOperation(Action action) {
    ConflictOperation.Builder operation = ConflictOperation.newBuilder();
    return switch (action) {
      case LIST -> operation.setList(readFeed());
      case READ -> operation.setRead(path.child());
      case DELETE -> operation.setDelete(path.child());
      case CREATE, REPLACE -> throw methodNotAllowed();
    };
  }

  private ResourceOperation.Builder resourceOperation(Action action, ByteString body) {
    ResourceOperation.Builder operation =
        ResourceOperation.newBuilder().setBody(body).setIfMatch(header(HttpHeaderNames.IF_MATCH));
    return switch (action) {
      case LIST -> operation.setKind(ResourceOperation.Kind.LIST).setPage(page());
      case READ ->
          operation
              .setKind(ResourceOperation.Kind.READ)
              .setWithIndexProgress(flag(Headers.WANTS_QUOTA));
      case CREATE -> withThroughput(operation.setKind(ResourceOperation.Kind.CREATE));
      case REPLACE -> operation.setKind(ResourceOperation.Kind.REPLACE);
      case DELETE -> operation.setKind(ResourceOperation.Kind.DELETE);
    };
  }

  private ResourceOperation.Builder withThroughput(ResourceOperation.Builder create) {
    if (has(Headers.THROUGHPUT) && has(Headers.AUTOSCALE)) {
      throw badRequest("Throughput can be manual or autoscale, but not both.");
    }
    if (has(Headers.THROUGHPUT)) {
      create
          .getThroughputBuilder()
          .setMode(Throughput.Mode.MANUAL)
          .setRequestUnits(integer(Headers.THROUGHPUT, 0));
    } else if (has(Headers.AUTOSCALE)) {
      create.setThroughput(Throughputs.autoscale(header(Headers.AUTOSCALE)));
    }
    return create;
  }

  private Page.Builder page() {
    return Page.newBuilder()
        .setMaxItems(has(Headers.MAX_ITEM_COUNT) ? integer(Headers.MAX_ITEM_COUNT, -1) : 0)
        .setContinuation(header(Headers.CONTINUATION));
  }

  private PartitionKey key() {
    String json = header(Headers.PARTITION_KEY);
    if (json.isEmpty()) {
      throw badRequest(
          "Give the item's partition key in " + Headers.PARTITION_KEY + ", such as [\"a\"].");
    }
    return PartitionKeys.fromJson(ResourcePath.utf8(json));
  }

  private int integer(AsciiString name, int least) {
    Integer value = Ints.tryParse(header(name));
    if (value == null || value < least) {
      throw badRequest(name + " must be a whole number, at least " + least + ".");
    }
    return value;
  }

  private boolean has(AsciiString name) {
    return !header(name).isEmpty();
  }

  boolean flag(AsciiString name) {
    return header(name).equalsIgnoreCase("true");
  }

  private Nothing only(Action allowed, Action action) {
    return allowedIf(action == allowed, Nothing.getDefaultInstance());
  }

  private <T> T allowedIf(boolean allowed, T result) {
    if (!allowed) {
      throw methodNotAllowed();
    }
    return result;
  }

  private OrreryException methodNotAllowed() {
    return new OrreryException(405, 0, http.method() + " is not allowed on this path.");
  }
}
