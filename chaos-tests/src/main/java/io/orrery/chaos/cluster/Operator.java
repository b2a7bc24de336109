package io.orrery.chaos.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.chaos.store.Document;
import io.orrery.chaos.store.Store;
import io.orrery.client.Admin;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Session;
import io.orrery.proto.SessionToken;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.PartitionStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The tester's own connection: it sets up the container, injects link faults and probes. */
public final class Operator implements AutoCloseable {
  private static final Duration SET_UP_LIMIT = Duration.ofSeconds(60);
  private static final Duration STATUS_LIMIT = Duration.ofSeconds(3);

  private static final int MAX_KEYS_TRIED = 200;

  private final Topology topology;
  private final OrreryClient client;
  private final List<Fault> faults = new ArrayList<>();
  private final AtomicLong probes = new AtomicLong();
  private final List<String> partitions = new ArrayList<>();

  public Operator(Cluster cluster) {
    topology = cluster.topology();
    client =
        OrreryClient.builder(cluster.file())
            .timeout(Duration.ofSeconds(10))
            .adminTimeout(SET_UP_LIMIT)
            .build();
  }

  /** Creates the container, and finds a partition key in each of its physical partitions. */
  public void setUp(int count) throws IOException, InterruptedException {
    ContainerSpec plain =
        ContainerSpec.of(Store.CONTAINER, "/partition").withCapacity(Capacity.SERVERLESS);
    ContainerSpec spec = topology.policy().getMultiWrite() ? plain.withUniqueKey("/slot") : plain;

    Optional<String> problem =
        Patience.await(
            SET_UP_LIMIT,
            () -> {
              client
                  .createDatabaseIfAbsent(Store.DATABASE)
                  .execute()
                  .createContainerIfAbsent(spec)
                  .execute();
              while (ranges().size() < count) {
                admin().split(container(), ranges().get(0)).execute();
              }
              Map<String, String> keyByRange = new LinkedHashMap<>();
              for (int index = 0; index < MAX_KEYS_TRIED && keyByRange.size() < count; index++) {
                Document probe = Document.of(Document.PROBE, "p" + index, 0);
                String token = container().upsert(probe).execute().sessionToken();
                keyByRange.putIfAbsent(SessionToken.parseAll(token).get(0).rangeId(), "p" + index);
              }
              partitions.clear();
              partitions.addAll(keyByRange.values());
              return shortfall();
            });
    if (problem.isPresent()) {
      throw new IOException("The cluster did not become ready: " + problem.get());
    }
  }

  /** The partition keys that workloads use. */
  public List<String> partitions() {
    return List.copyOf(partitions);
  }

  /** The ids of the container's physical partitions, oldest first. */
  public List<String> ranges() {
    return health().status().getPartitionsList().stream()
        .filter(one -> one.getContainer().equals(Store.CONTAINER))
        .map(PartitionStatus::getRangeId)
        .sorted(Comparator.comparing(Integer::valueOf))
        .toList();
  }

  /** The physical partition that holds a partition key. */
  public String rangeOf(String partition) {
    return SessionToken.parseAll(
            container().read(Document.PROBE, Key.of(partition)).execute().sessionToken())
        .get(0)
        .rangeId();
  }

  public Admin admin() {
    return client.admin();
  }

  /** The container, in a new session. */
  public Container container() {
    return client.container(Store.DATABASE, Store.CONTAINER).inSession(new Session());
  }

  public Health health() {
    return new Health(admin().status().timeout(STATUS_LIMIT).execute());
  }

  public synchronized void inject(Fault fault) {
    faults.add(fault);
    admin().fault(fault).execute();
  }

  /** Any other faults stay, and are injected again in case one was on the same link. */
  public synchronized void lift(List<Fault> lifted) {
    List<Fault> staying = new ArrayList<>(faults);
    lifted.forEach(staying::remove);
    if (staying.isEmpty()) {
      admin().heal().execute();
    } else {
      lifted.forEach(fault -> admin().fault(fault.toBuilder().setLift(true).build()).execute());
      staying.forEach(fault -> admin().fault(fault).execute());
    }
    lifted.forEach(faults::remove);
  }

  /** Says what keeps the cluster from being whole, with writes reaching every region. */
  public Optional<String> shortfall() throws InterruptedException {
    Optional<String> problem = health().shortfall(topology);
    for (String partition : partitions) {
      if (problem.isEmpty()) {
        problem = probe(partition, STATUS_LIMIT);
      }
    }
    return problem;
  }

  /** Makes a write, and says where it is stuck if it is not in every region within the limit. */
  public Optional<String> probe(String partition, Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    Document probe = Document.of(Document.PROBE, partition, probes.incrementAndGet());
    try {
      container().upsert(probe).timeout(limit).execute();
    } catch (OrreryException e) {
      return Optional.of(
          "a write to %s was not acknowledged within %d ms (status %d)"
              .formatted(partition, limit.toMillis(), e.status()));
    }
    for (String region : topology.regionNames()) {
      Optional<String> problem =
          Patience.await(
              Duration.ofNanos(deadline - System.nanoTime()),
              () ->
                  storedProbe(partition, region, limit).path("value").asLong() >= probe.value()
                      ? Optional.empty()
                      : Optional.of("it has an older value"));
      if (problem.isPresent()) {
        return Optional.of(
            "a write to %s had not reached %s after %d ms: %s"
                .formatted(partition, region, limit.toMillis(), problem.get()));
      }
    }
    return System.nanoTime() - deadline < 0
        ? Optional.empty()
        : Optional.of("a write took over " + limit.toMillis() + " ms to reach every region");
  }

  /** How far ahead of this machine's clock the timestamp of a new write is. */
  public Duration timestampLead() {
    Document probe = Document.of(Document.PROBE, partitions.get(0), probes.incrementAndGet());
    long stamp = container().upsert(probe).execute().item().tree().path("_ts").asLong();
    return Duration.ofSeconds(stamp - System.currentTimeMillis() / 1000);
  }

  private JsonNode storedProbe(String partition, String region, Duration limit) {
    return container()
        .read(Document.PROBE, Key.of(partition))
        .consistency(ConsistencyLevel.EVENTUAL)
        .region(region)
        .timeout(limit)
        .execute()
        .item()
        .tree();
  }

  @Override
  public void close() {
    client.close();
  }
}
