package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.outcome;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;

import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.FormatMethod;
import com.google.protobuf.ByteString;
import io.orrery.model.Containers;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Proposal;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import io.orrery.query.QueryMetrics;
import io.orrery.query.QueryTarget;
import io.orrery.query.index.IndexPath;
import io.orrery.query.index.IndexPolicy;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Loads one replica's store with 1 KB documents and queries it, with no Raft and no network.
 * Arguments: a new folder, the number of documents, and optionally an indexing policy. One with a
 * spatial index on /at/* and a composite one on /bucket and /g adds a query for each.
 */
final class StoreBenchmark {
  private static final int COMMITS_PER_ENTRY = 32;
  private static final long MEMORY_BYTES = 512 << 20;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ReplicaStore store;
  private final Container container;
  private final int documents;
  private final boolean hasShapes;

  private StoreBenchmark(ReplicaStore store, Container container, int documents) {
    this.store = store;
    this.container = container;
    this.documents = documents;
    hasShapes = IndexPolicy.of(container).includesSpatially(IndexPath.of("at"));
  }

  public static void main(String[] arguments) {
    Container container =
        Containers.parse(
            ByteString.copyFromUtf8(
                "{\"id\":\"c\",\"partitionKey\":{\"paths\":[\"/pk\"]},\"indexingPolicy\":%s}"
                    .formatted(arguments.length > 2 ? arguments[2] : "{}")));
    try (StorageBudget budget = new StorageBudget(MEMORY_BYTES);
        ReplicaStore store =
            new ReplicaStore(Path.of(arguments[0]), budget, PendingDigest::close)) {
      StoreBenchmark benchmark =
          new StoreBenchmark(store, container, Integer.parseInt(arguments[1]));
      benchmark.load();
      benchmark.query();
    }
  }

  private void load() {
    IndexState policy =
        IndexState.newBuilder().setPolicy(IndexPolicy.of(container).source()).build();
    apply(Proposal.newBuilder().addSteps(step().setCommit(commit(1, 0).setIndex(policy))));
    long applying = 0;
    long before = processNanos() - threadNanos();
    int warmUp = documents / 4;
    for (int number = 1; number <= documents; ) {
      if (number <= warmUp) {
        applying = 0;
        before = processNanos() - threadNanos();
      }
      Proposal.Builder entry = Proposal.newBuilder();
      for (int i = 0; i < COMMITS_PER_ENTRY && number <= documents; i++) {
        entry.addSteps(step().setCommit(creation(number++)));
      }
      long started = threadNanos();
      apply(entry);
      applying += threadNanos() - started;
    }
    double measured = 1e3 * (documents - warmUp);
    say(
        "CPU per document: %.1f us to apply, %.1f us on other threads",
        applying / measured, (processNanos() - threadNanos() - before) / measured);
  }

  private void query() {
    time("10 rows by equality", "SELECT * FROM c WHERE c.g = @n", 20_000);
    time("range", "SELECT * FROM c WHERE c.g >= @n AND c.g < @n + 3", 2000);
    time("prefix", "SELECT * FROM c WHERE STARTSWITH(c.f0, 'abc')", 100);
    time("sorted TOP", "SELECT TOP 10 * FROM c ORDER BY c.g DESC", 2000);
    time("COUNT of 1%", "SELECT VALUE COUNT(1) FROM c WHERE c.bucket = 7", 20);
    time("MAX", "SELECT VALUE MAX(c.g) FROM c", 2000);
    time("scan", "SELECT c.bucket, COUNT(1) FROM c WHERE c.g % 2 = 0 GROUP BY c.bucket", 2);
    if (hasShapes) {
      time("composite", "SELECT TOP 10 * FROM c WHERE c.bucket = 7 ORDER BY c.bucket, c.g", 2000);
      time(
          "spatial",
          "SELECT * FROM c WHERE ST_DISTANCE(c.at, {'type':'Point','coordinates':[5,45]}) < 5000",
          200);
    }
  }

  /** Reports the second half of the runs. */
  private void time(String name, String text, int runs) {
    QueryTarget target = QueryTarget.of(container);
    QueryMetrics total = QueryMetrics.NONE;
    long started = 0;
    for (int run = -runs; run < runs; run++) {
      if (run == 0) {
        total = QueryMetrics.NONE;
        started = threadNanos();
      }
      String parameters = "[{\"name\":\"@n\",\"value\":" + random.nextInt(documents / 10) + "}]";
      Query query = Query.prepare(text, ByteString.copyFromUtf8(parameters), target);
      String from = "";
      do {
        PageRequest request = PageRequest.first(KeyRange.ALL, 1000).from(from);
        Page page = store.records().read(partition -> query.run(partition, request));
        total = total.plus(page.metrics());
        from = page.continuation();
      } while (!from.isEmpty());
    }
    say(
        "%-20s %10.3f ms of CPU, %,d loaded, %,d returned",
        name,
        (threadNanos() - started) / 1e6 / runs,
        total.retrievedDocuments() / runs,
        total.outputDocuments() / runs);
  }

  private void apply(Proposal.Builder entry) {
    long index = store.applied().getRaftIndex();
    store.apply(1, index + 1, entry.setPrevious(index).setId(index + 1).build());
  }

  private Commit.Builder creation(int number) {
    StringBuilder json = new StringBuilder(1024);
    json.append("{\"id\":\"d").append(number).append("\",\"pk\":\"k").append(number % 5000);
    json.append("\",\"g\":").append(number % (documents / 10));
    json.append(",\"bucket\":").append(number % 100);
    if (hasShapes) {
      json.append(",\"at\":{\"type\":\"Point\",\"coordinates\":[").append(random.nextDouble(10));
      json.append(',').append(random.nextDouble(40, 50)).append("]}");
    }
    byte[] noise = new byte[55];
    for (int field = 0; field < 8; field++) {
      random.nextBytes(noise);
      json.append(",\"f").append(field).append("\":\"").append(HexFormat.of().formatHex(noise));
      json.append('"');
    }
    Item.Builder item =
        Item.newBuilder()
            .setLsn(number + 1L)
            .setNumber(number)
            .setTimestamp(number / 10_000)
            .setBody(ByteString.copyFromUtf8(json.append('}').toString()));
    byte[] epk = Longs.toByteArray(number % 5000 * 0x9e3779b97f4a7c15L >>> 2);
    return commit(number + 1L, number)
        .setRequest(request(number))
        .setOutcome(outcome(number + 1L))
        .addMutations(
            Mutation.newBuilder()
                .setEpk(ByteString.copyFrom(epk))
                .setId("d" + number)
                .setItem(item));
  }

  private static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static long processNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  @FormatMethod
  private static void say(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
