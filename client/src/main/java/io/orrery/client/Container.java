package io.orrery.client;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.ConflictOperation;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a container, in one session. It is cheap and safe to share between threads.
 *
 * <p>An item to write is JSON in a {@code byte[]} or a {@code String}, an {@link Item}, or any
 * other object, which Jackson maps.
 */
@CheckReturnValue
public final class Container {
  private final Transport transport;
  private final Target target;
  private final Call.Scope scope;
  private final Json json;

  Container(Transport transport, Session session, String database, String id) {
    this.transport = transport;
    this.target = Target.newBuilder().setDatabase(database).setContainer(id).build();
    this.scope = new Call.Scope(session, new Session.Name(database, id));
    this.json = transport.settings().json();
  }

  public String id() {
    return target.getContainer();
  }

  /** The same container in another session. */
  public Container inSession(Session session) {
    return new Container(transport, session, target.getDatabase(), id());
  }

  /** The session's tokens for this container, for a read in another process to pass on. */
  public String sessionToken() {
    return scope.session().tokens(scope.name()).text();
  }

  /** Fails with 404 if there is no such item. */
  public Read read(String id, Key key) {
    return new Read(
        transport,
        scope,
        request().setReadItem(ReadItem.newBuilder().setId(id).setKey(key.message())));
  }

  /** Fails with 409 if the item's id is taken under its partition key. */
  public Write create(Object item) {
    return write(WriteItem.Kind.CREATE, withBody(item));
  }

  public Write upsert(Object item) {
    return write(WriteItem.Kind.UPSERT, withBody(item));
  }

  /** Fails with 404 if there is no such item. */
  public Write replace(String id, Object item) {
    return write(WriteItem.Kind.REPLACE, withBody(item).setId(id));
  }

  /** Fails with 404 if there is no such item. */
  public Write delete(String id, Key key) {
    return write(WriteItem.Kind.DELETE, WriteItem.newBuilder().setId(id).setKey(key.message()));
  }

  /** Fails with 404 if there is no such item. */
  public Write patch(String id, Key key, Patch patch) {
    return write(
        WriteItem.Kind.PATCH,
        WriteItem.newBuilder().setId(id).setKey(key.message()).setBody(patch.encode(json)));
  }

  /** An empty transaction in a logical partition, to add operations to. */
  public Batch batch(Key key) {
    Request.Builder request = request();
    request.getBatchBuilder().setKey(key.message());
    return new Batch(transport, scope, request);
  }

  /** Looks up the container's partition key, and yields a writer in this session. */
  public Operation<BulkWriter> bulkWriter() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        onContainer(ResourceOperation.Kind.READ),
        response ->
            new BulkWriter(
                transport, scope, target, ContainerInfo.parse(response.getBody()).keyPaths()));
  }

  /**
   * Deletes every item under a whole partition key, and yields the key. It is not one transaction:
   * after a failure some items may be gone, and repeating it deletes the rest.
   */
  public Operation<Key> deleteByKey(Key key) {
    Operation<Key> operation =
        new Operation<>(
            transport, Call.Kind.WRITE, request().setDeleteByKey(key.message()), response -> key);
    operation.scope = scope;
    return operation;
  }

  /** Reads up to 1,000 items at once. */
  public ManyItems readMany(Collection<ItemId> items) {
    return new ManyItems(transport, scope, request(), items);
  }

  public Scripts scripts() {
    return new Scripts(transport, this);
  }

  /** Runs a stored procedure in a logical partition. Jackson maps the arguments. */
  public ProcedureRun runProcedure(String id, Key key, @Nullable Object... arguments) {
    ArrayNode values = Json.MAPPER.createArrayNode();
    // Java passes a lone null as the array itself.
    for (Object argument : arguments == null ? new Object[] {null} : arguments) {
      values.add(json.value(argument));
    }
    Request.Builder request = request();
    request
        .getRunProcedureBuilder()
        .setId(id)
        .setKey(key.message())
        .setArguments(Json.DEFAULT.encode(values));
    return new ProcedureRun(transport, scope, request);
  }

  public ChangeFeed changes() {
    return new ChangeFeed(transport, scope, request());
  }

  /** One range for each physical partition, for reading the change feed in parallel. */
  public Operation<List<FeedRange>> feedRanges() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        request().setReadRanges(Nothing.getDefaultInstance()),
        response -> response.getItemsList().stream().map(FeedRange::parse).toList());
  }

  /** A consumer of the change feed that keeps its place in {@code leases}, keyed by /id. */
  public ChangeFeedProcessor.Builder processor(String name, Container leases) {
    return new ChangeFeedProcessor.Builder(name, this, leases);
  }

  public ItemFeed items() {
    return new ItemFeed(transport, scope, request());
  }

  /** A query in Cosmos DB's SQL. Each row is an {@link Item}, whatever JSON value it holds. */
  public Query query(String sql) {
    return new Query(
        transport, scope, request().setQuery(QueryOperation.newBuilder().setText(sql)));
  }

  /** The writes that failovers have lost. It can be read even in a session that is lost. */
  public Feed<Conflict> conflicts() {
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        request(),
        paged -> paged.getConflictBuilder().getListBuilder().getPageBuilder(),
        resource -> Conflict.parse(resource, json));
  }

  public Operation<Conflict> readConflict(String id) {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        request().setConflict(ConflictOperation.newBuilder().setRead(id)),
        response -> Conflict.parse(response.getBody(), json));
  }

  /** Removes an entry from the conflicts feed, and yields its id. */
  public Operation<String> deleteConflict(String id) {
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        request().setConflict(ConflictOperation.newBuilder().setDelete(id)),
        response -> id);
  }

  public Operation<ContainerInfo> describe() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        onContainer(ResourceOperation.Kind.READ),
        response -> ContainerInfo.parse(response.getBody()));
  }

  /**
   * Changes the policies that the spec sets, and keeps the others. Fails with 412 if someone else
   * redefines the container at the same moment.
   */
  public Operation<ContainerInfo> redefine(ContainerSpec spec) {
    return new Operation<>(
            transport,
            Call.Kind.WRITE,
            onContainer(ResourceOperation.Kind.REPLACE),
            response -> ContainerInfo.parse(response.getBody()))
        .preparedBy(
            replace ->
                describe()
                    .executeAsync()
                    .thenApply(
                        current -> {
                          Request.Builder request = replace.toBuilder();
                          request
                              .getContainerBuilder()
                              .setBody(json.encode(spec.over(current.definition())))
                              .setIfMatch(current.etag());
                          return request.build();
                        }));
  }

  /** Yields how far the indexes are towards the container's policy, from 0 to 100. */
  public Operation<Integer> indexProgress() {
    Request.Builder request = onContainer(ResourceOperation.Kind.READ);
    request.getContainerBuilder().setWithIndexProgress(true);
    return new Operation<>(transport, Call.Kind.LOOKUP, request, Response::getIndexProgress);
  }

  /** Deletes the container with all its items, and yields its id. */
  public Operation<String> drop() {
    return new Operation<>(
        transport, Call.Kind.WRITE, onContainer(ResourceOperation.Kind.DELETE), response -> id());
  }

  /** Its own throughput. Fails with 400 if it is serverless or shares its database's. */
  public Operation<ThroughputInfo> throughput() {
    return ThroughputInfo.read(transport, request());
  }

  public Operation<ThroughputInfo> changeThroughput(Capacity capacity) {
    return ThroughputInfo.change(transport, request(), capacity);
  }

  private WriteItem.Builder withBody(Object item) {
    return WriteItem.newBuilder().setBody(json.encode(item));
  }

  private Write write(WriteItem.Kind kind, WriteItem.Builder write) {
    return new Write(transport, scope, request().setWriteItem(write.setKind(kind)));
  }

  private Request.Builder onContainer(ResourceOperation.Kind kind) {
    return request().setContainer(ResourceOperation.newBuilder().setKind(kind));
  }

  Request.Builder request() {
    return Request.newBuilder().setTarget(target);
  }
}
