package io.orrery.client;

import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Target;

/** A handle on a database. It is cheap and safe to share between threads. */
@CheckReturnValue
public final class Database {
  private final Transport transport;
  private final Session session;
  private final String id;

  Database(Transport transport, Session session, String id) {
    this.transport = transport;
    this.session = session;
    this.id = id;
  }

  public String id() {
    return id;
  }

  /** Returns a handle without asking whether the container exists. */
  public Container container(String containerId) {
    return new Container(transport, session, id, containerId);
  }

  /** Fails with 409 if the id is taken. */
  public Operation<Container> createContainer(ContainerSpec spec) {
    ResourceOperation.Builder create =
        operation(ResourceOperation.Kind.CREATE)
            .setBody(Json.DEFAULT.encode(spec.definition()))
            .setThroughput(spec.capacity().message());
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        request().setContainer(create),
        response -> container(spec.id()));
  }

  /** Leaves a container that exists as it is, even if it differs from the spec. */
  public Operation<Container> createContainerIfAbsent(ContainerSpec spec) {
    return createContainer(spec).tolerating(409);
  }

  public Feed<ContainerInfo> containers() {
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        request().setContainer(operation(ResourceOperation.Kind.LIST)),
        paged -> paged.getContainerBuilder().getPageBuilder(),
        ContainerInfo::parse);
  }

  /** Returns a handle without asking whether the user exists. */
  public User user(String userId) {
    return new User(transport, id, userId);
  }

  public Feed<User> users() {
    return User.all(transport, id);
  }

  /** The throughput that its containers share. Fails with 400 if it has none. */
  public Operation<ThroughputInfo> throughput() {
    return ThroughputInfo.read(transport, request());
  }

  public Operation<ThroughputInfo> changeThroughput(Capacity capacity) {
    return ThroughputInfo.change(transport, request(), capacity);
  }

  public Operation<DatabaseInfo> describe() {
    return new Operation<>(
        transport,
        Call.Kind.LOOKUP,
        request().setDatabase(operation(ResourceOperation.Kind.READ)),
        response -> DatabaseInfo.parse(response.getBody()));
  }

  /** Deletes the database with all its containers, and yields its id. */
  public Operation<String> drop() {
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        request().setDatabase(operation(ResourceOperation.Kind.DELETE)),
        response -> id);
  }

  private static ResourceOperation.Builder operation(ResourceOperation.Kind kind) {
    return ResourceOperation.newBuilder().setKind(kind);
  }

  private Request.Builder request() {
    return Request.newBuilder().setTarget(Target.newBuilder().setDatabase(id));
  }
}
