package io.orrery.api.cosmos;

import static io.orrery.model.OrreryException.badRequest;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.AsciiString;
import io.orrery.model.BatchBody;
import io.orrery.model.OrreryException;
import io.orrery.model.PartitionKeys;
import io.orrery.model.Principal;
import io.orrery.model.Provision;
import io.orrery.model.QueryBody;
import io.orrery.model.Throughputs;
import io.orrery.proto.api.Batch;
import io.orrery.proto.api.ConflictOperation;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.OfferOperation;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadChanges;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.RunProcedure;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.api.ScriptOperation;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.api.UserOperation;
import io.orrery.proto.api.WriteItem;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;

/** The head of an HTTP request, which with a body translates into the engine's request. */
record RestRequest(HttpRequest http, ResourcePath path, Principal principal) {
  private enum Action {
    LIST,
    CREATE,
    READ,
    REPLACE,
    PATCH,
    DELETE,
    EXECUTE
  }

  Request translate(ByteString body) {
    Action action = action();
    Request.Builder request = Request.newBuilder().setTarget(target());
    if (path.kind().isInContainer()) {
      String strategy = header(Headers.READ_STRATEGY);
      String level = strategy.isEmpty() ? header(Headers.CONSISTENCY) : strategy;
      request.setConsistency(ConsistencyNames.parse(level));
      request.setSessionToken(header(Headers.SESSION_TOKEN));
      request.setAllowTentative(Boolean.parseBoolean(header(Headers.ALLOW_TENTATIVE)));
    }
    if (has(Headers.TOKEN_SECONDS)) {
      request.setTokenSeconds(integer(Headers.TOKEN_SECONDS, 1));
    }
    if (action == Action.CREATE && isQuery()) {
      return request.setQuery(query(body)).build();
    }
    return switch (path.kind()) {
      case ACCOUNT -> request.setReadAccount(only(Action.READ, action)).build();
      case DATABASE -> request.setDatabase(resourceOperation(action, body)).build();
      case CONTAINER -> request.setContainer(resourceOperation(action, body)).build();
      case USER -> request.setUser(userOperation(action, body)).build();
      case PERMISSION -> request.setPermission(userOperation(action, body)).build();
      case OFFER -> request.clearTarget().setOffer(offerOperation(action, body)).build();
      case RANGE -> request.setReadRanges(only(Action.LIST, action)).build();
      case CONFLICT -> request.setConflict(conflictOperation(action)).build();
      case ITEM -> itemOperation(request, action, body).build();
      case PROCEDURE, TRIGGER, FUNCTION -> scriptOperation(request, action, body).build();
      case OPERATION -> {
        allowedIf(path.child().equals("partitionkeydelete"), only(Action.EXECUTE, action));
        yield request.setDeleteByKey(key()).build();
      }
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
        .setScriptKind(scriptKind())
        // Its pipeline loops for ever when a sort meets a 410.
        .setSortsAcrossSplits(header(HttpHeaderNames.USER_AGENT).contains("azure-cosmos-js"))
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
              case OFFER -> QueryOperation.Subject.OFFERS;
              case USER -> QueryOperation.Subject.USERS;
              case PERMISSION -> QueryOperation.Subject.PERMISSIONS;
              case PROCEDURE, TRIGGER, FUNCTION -> QueryOperation.Subject.SCRIPTS;
              default -> throw methodNotAllowed();
            });
  }

  private Action action() {
    return switch (http.method().name()) {
      case "GET" -> path.isFeed() ? Action.LIST : Action.READ;
      case "POST" -> path.isFeed() ? Action.CREATE : Action.EXECUTE;
      case "PUT" -> allowedIf(!path.isFeed(), Action.REPLACE);
      case "DELETE" -> allowedIf(!path.isFeed(), Action.DELETE);
      case "PATCH" -> allowedIf(!path.isFeed(), Action.PATCH);
      default -> throw methodNotAllowed();
    };
  }

  private Target.Builder target() {
    return Target.newBuilder()
        .setDatabase(path.database())
        .setContainer(path.container())
        .setUser(path.user())
        .setByRid(path.byRid())
        .setAddressedRangeId(header(Headers.ADDRESSED_RANGE))
        .setIntendedContainerRid(header(Headers.INTENDED_CONTAINER));
  }

  private Request.Builder itemOperation(Request.Builder request, Action action, ByteString body) {
    return switch (action) {
      case LIST ->
          has(Headers.INCREMENTAL_FEED)
              ? request.setReadChanges(changes())
              : request.setReadFeed(readFeed());
      case READ ->
          request.setReadItem(
              ReadItem.newBuilder()
                  .setKey(key())
                  .setId(path.child())
                  .setIfNoneMatch(header(HttpHeaderNames.IF_NONE_MATCH)));
      case CREATE -> {
        if (flag(Headers.IS_BATCH)) {
          yield request.setBatch(batch(body));
        }
        boolean upsert = flag(Headers.IS_UPSERT);
        yield request.setWriteItem(
            writeItem(upsert ? WriteItem.Kind.UPSERT : WriteItem.Kind.CREATE).setBody(body));
      }
      case REPLACE -> request.setWriteItem(writeItem(WriteItem.Kind.REPLACE).setBody(body));
      case PATCH -> request.setWriteItem(writeItem(WriteItem.Kind.PATCH).setBody(body));
      case DELETE -> request.setWriteItem(writeItem(WriteItem.Kind.DELETE));
      case EXECUTE -> throw methodNotAllowed();
    };
  }

  private WriteItem.Builder writeItem(WriteItem.Kind kind) {

    WriteItem.Builder write =
        WriteItem.newBuilder()
            .setKind(kind)
            .setId(path.child())
            .addAllPreTriggers(names(Headers.PRE_TRIGGERS))
            .addAllPostTriggers(names(Headers.POST_TRIGGERS))
            .setIfNoneMatch(header(HttpHeaderNames.IF_NONE_MATCH))
            .setIfMatch(header(HttpHeaderNames.IF_MATCH))
            .setMinimal(header(Headers.PREFER).contains("return=minimal"));
    return kind == WriteItem.Kind.DELETE
            || kind == WriteItem.Kind.PATCH
            || has(Headers.PARTITION_KEY)
        ? write.setKey(key())
        : write;
  }

  private Batch.Builder batch(ByteString body) {
    Batch.Builder batch = Batch.newBuilder();
    boolean atomic = flag(Headers.BATCH_ATOMIC);
    for (WriteItem.Builder operation : BatchBody.parse(body)) {
      if (!operation.hasKey() && has(Headers.PARTITION_KEY)) {
        operation.setKey(key());
      }
      batch.addOperations(
          operation.setMinimal(
              operation.getMinimal() && operation.getKind() != WriteItem.Kind.READ));
    }
    return atomic
        ? batch.setKey(key())
        : batch.setRangeId(readFeed().getRangeId()).setStopOnError(!flag(Headers.BATCH_CONTINUES));
  }

  private ReadChanges.Builder changes() {
    ReadChanges.Builder changes =
        ReadChanges.newBuilder()
            .setForSdk(true)
            .setEnveloped(has(Headers.FEED_FORMAT))
            .setScope(readFeed());
    changes.getScopeBuilder().getPageBuilder().clearContinuation();
    changes.setMode(
        switch (header(Headers.INCREMENTAL_FEED).toLowerCase(Locale.ROOT)) {
          case "incremental feed" -> ReadChanges.Mode.LATEST_VERSION;
          case "full-fidelity feed" -> ReadChanges.Mode.ALL_VERSIONS_AND_DELETES;
          default -> throw badRequest("A-IM must be Incremental Feed or Full-Fidelity Feed.");
        });
    String etag = header(HttpHeaderNames.IF_NONE_MATCH);
    if (etag.equals("*")) {
      return changes.setNow(Nothing.getDefaultInstance());
    }
    if (!etag.isEmpty()) {
      Long lsn = Longs.tryParse(CharMatcher.is('"').trimFrom(etag));
      if (lsn == null) {
        throw badRequest("If-None-Match must be * or the ETag of a page of the change feed.");
      }
      return changes.setAfterLsn(lsn);
    }
    if (!has(HttpHeaderNames.IF_MODIFIED_SINCE)) {
      return changes;
    }
    try {
      return changes.setSinceSeconds(
          DateTimeFormatter.RFC_1123_DATE_TIME
              .parse(header(HttpHeaderNames.IF_MODIFIED_SINCE), Instant::from)
              .getEpochSecond());
    } catch (DateTimeParseException e) {
      throw badRequest("If-Modified-Since must look like Tue, 01 Nov 1994 08:12:31 GMT.");
    }
  }

  private Request.Builder scriptOperation(Request.Builder request, Action action, ByteString body) {
    if (action == Action.EXECUTE && path.kind() == ResourceKind.PROCEDURE) {
      return request.setRunProcedure(
          RunProcedure.newBuilder().setId(path.child()).setKey(key()).setArguments(body));
    }
    return request.setScript(
        ScriptOperation.newBuilder()
            .setKind(scriptKind())
            .setId(path.child())
            .setUpsert(flag(Headers.IS_UPSERT))
            .setOperation(resourceOperation(action, body)));
  }

  private UserOperation.Builder userOperation(Action action, ByteString body) {
    return UserOperation.newBuilder()
        .setPermission(path.child())
        .setUpsert(flag(Headers.IS_UPSERT))
        .setOperation(resourceOperation(action, body));
  }

  private OfferOperation.Builder offerOperation(Action action, ByteString body) {
    OfferOperation.Builder offer = OfferOperation.newBuilder().setRid(path.database());
    return switch (action) {
      case LIST -> offer.setList(page());
      case READ -> offer.setRead(Nothing.getDefaultInstance());
      case REPLACE ->
          offer.setReplace(Provision.parse(body)).setIfMatch(header(HttpHeaderNames.IF_MATCH));
      default -> throw methodNotAllowed();
    };
  }

  private ScriptKind scriptKind() {
    return switch (path.kind()) {
      case TRIGGER -> ScriptKind.TRIGGER;
      case FUNCTION -> ScriptKind.FUNCTION;
      default -> ScriptKind.PROCEDURE;
    };
  }

  private List<String> names(AsciiString name) {
    return has(name)
        ? Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .splitToList(ResourcePath.utf8(header(name)))
        : List.of();
  }

  private ReadFeed.Builder readFeed() {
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
      default -> throw methodNotAllowed();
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
      case PATCH, EXECUTE -> throw methodNotAllowed();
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
