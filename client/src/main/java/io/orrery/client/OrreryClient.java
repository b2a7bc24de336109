package io.orrery.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CheckReturnValue;
import io.orrery.proto.api.Account;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a cluster. It is safe to share between threads, and an application needs only
 * one.
 *
 * <pre>{@code
 * try (OrreryClient client = OrreryClient.builder(ClusterFile.read(folder)).build()) {
 *   Container volcanoes = client.container("geo", "volcanoes");
 *   volcanoes.upsert(new Volcano("abu", "Japan")).execute();
 *   volcanoes.read("abu", Key.of("Japan")).executeAsync().thenAccept(this::show);
 * }
 * }</pre>
 */
@CheckReturnValue
public final class OrreryClient implements AutoCloseable {
  private final Transport transport;
  private final Session session;

  private OrreryClient(Settings settings, Session session) {
    this.transport = new Transport(settings);
    this.session = session;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Starts from the endpoint, key, certificate and regions in a cluster file. */
  public static Builder builder(ClusterFile cluster) {
    Builder builder = new Builder();
    builder.knownRegions = cluster.regions();
    return builder
        .endpoint(cluster.endpoint())
        .key(cluster.key())
        .caCertificate(Path.of(cluster.caCertificate()));
  }

  /** The session that containers are in unless {@link Container#inSession} says otherwise. */
  public Session session() {
    return session;
  }

  /** Returns a handle without asking whether the database exists. */
  public Database database(String id) {
    return new Database(transport, session, id);
  }

  /** Returns a handle without asking whether the container exists. */
  public Container container(String database, String id) {
    return new Container(transport, session, database, id);
  }

  /** Fails with 409 if the id is taken. */
  public Operation<Database> createDatabase(String id) {
    return createDatabase(id, Capacity.DEFAULT);
  }

  /** Creates a database whose containers share its throughput. */
  public Operation<Database> createDatabase(String id, Capacity shared) {
    ResourceOperation.Builder create =
        ResourceOperation.newBuilder()
            .setKind(ResourceOperation.Kind.CREATE)
            .setBody(Json.DEFAULT.encode(Json.MAPPER.createObjectNode().put("id", id)))
            .setThroughput(shared.message());
    return new Operation<>(
        transport,
        Call.Kind.WRITE,
        Request.newBuilder().setDatabase(create),
        response -> database(id));
  }

  public Operation<Database> createDatabaseIfAbsent(String id) {
    return createDatabase(id).tolerating(409);
  }

  public Feed<DatabaseInfo> databases() {
    return new Feed<>(
        transport,
        Call.Kind.LOOKUP,
        Request.newBuilder()
            .setDatabase(ResourceOperation.newBuilder().setKind(ResourceOperation.Kind.LIST)),
        paged -> paged.getDatabaseBuilder().getPageBuilder(),
        DatabaseInfo::parse);
  }

  /** The account's policy, write region and regional endpoints. */
  public Operation<Account> account() {
    return new Operation<>(
        transport, Call.Kind.LOOKUP, Endpoint.READ_ACCOUNT.toBuilder(), Response::getAccount);
  }

  /** For changing the key or token, and for a caller that sends REST requests of its own. */
  public Credentials credentials() {
    return transport.settings().credentials();
  }

  public Admin admin() {
    return new Admin(transport);
  }

  /** Fails the operations that are still in flight, and releases the thread and the sockets. */
  @Override
  public void close() {
    transport.close();
  }

  /** Needs an endpoint and a key; the rest has defaults. */
  public static final class Builder {
    private List<String> endpoints = List.of();
    private List<ClusterFile.Region> knownRegions = List.of();
    private Credentials.@Nullable Proof proof;
    private @Nullable Path caCertificate;
    private List<String> preferredRegions = List.of();
    private ConsistencyLevel consistency = ConsistencyLevel.ACCOUNT_DEFAULT;
    private Duration timeout = Duration.ofSeconds(30);
    private Duration adminTimeout = Duration.ofMinutes(30);
    private int maxInFlight = 16_384;
    private Json json = Json.DEFAULT;
    private @Nullable Session session;

    private Builder() {}

    /** The account endpoint, such as {@code https://localhost:8081}. */
    @CanIgnoreReturnValue
    public Builder endpoint(String url) {
      return endpoints(List.of(url));
    }

    /** Several addresses of the account endpoint, of which the first that answers is used. */
    @CanIgnoreReturnValue
    public Builder endpoints(List<String> urls) {
      urls.forEach(Endpoint::address);
      endpoints = List.copyOf(urls);
      return this;
    }

    /** One of the account's keys, in Base64. */
    @CanIgnoreReturnValue
    public Builder key(String base64Key) {
      proof = Credentials.Proof.ofKey(base64Key);
      return this;
    }

    /** A permission's token, in place of a key. */
    @CanIgnoreReturnValue
    public Builder resourceToken(String token) {
      proof = Credentials.Proof.ofToken(token);
      return this;
    }

    /** A PEM file of the certificates to trust, in place of the JVM's. */
    @CanIgnoreReturnValue
    public Builder caCertificate(Path pemFile) {
      caCertificate = pemFile;
      return this;
    }

    /** The regions to read from, best first. Without any, reads go to the write region. */
    @CanIgnoreReturnValue
    public Builder preferredRegions(List<String> regions) {
      preferredRegions = List.copyOf(regions);
      return this;
    }

    @CanIgnoreReturnValue
    public Builder preferredRegions(String... regions) {
      return preferredRegions(List.of(regions));
    }

    /** The level of reads, which may not be stronger than the account's. */
    @CanIgnoreReturnValue
    public Builder consistency(ConsistencyLevel level) {
      consistency = level;
      return this;
    }

    /** How long an operation may take, retries included: 30 s unless set, and 100 s at most. */
    @CanIgnoreReturnValue
    public Builder timeout(Duration limit) {
      timeout = Settings.checkTimeout(limit);
      return this;
    }

    /** How long the cluster may work on a failover or the like: 30 minutes unless set. */
    @CanIgnoreReturnValue
    public Builder adminTimeout(Duration limit) {
      adminTimeout = Settings.checkTimeout(limit);
      return this;
    }

    /** The number of unfinished operations beyond which more are refused with 429. */
    @CanIgnoreReturnValue
    public Builder maxInFlight(int operations) {
      if (operations < 1) {
        throw new IllegalArgumentException("maxInFlight must be at least 1: " + operations);
      }
      maxInFlight = operations;
      return this;
    }

    /** Maps items to and from objects. It should ignore unknown properties. */
    @CanIgnoreReturnValue
    public Builder mapper(ObjectMapper mapper) {
      json = new Json(mapper);
      return this;
    }

    /** Shares a session with other clients. */
    @CanIgnoreReturnValue
    public Builder session(Session shared) {
      session = shared;
      return this;
    }

    /** Does not connect: the first operation does. */
    public OrreryClient build() {
      if (endpoints.isEmpty() || proof == null) {
        throw new IllegalStateException("A client needs an endpoint and a key");
      }
      knownRegions.forEach(region -> Endpoint.address(region.endpoint()));
      return new OrreryClient(
          new Settings(
              endpoints,
              knownRegions,
              new Credentials(proof, caCertificate),
              preferredRegions,
              consistency,
              timeout,
              adminTimeout,
              maxInFlight,
              json),
          session == null ? new Session() : session);
    }
  }
}
