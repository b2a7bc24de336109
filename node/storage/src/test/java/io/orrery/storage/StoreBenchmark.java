package io.orrery.storage;

import static io.orrery.storage.TestStore.commit;
import static io.orrery.storage.TestStore.outcome;
import static io.orrery.storage.TestStore.request;
import static io.orrery.storage.TestStore.step;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import io.orrery.model.Containers;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Commit;
import io.orrery.proto.log.IndexState;
import io.orrery.proto.log.Item;
import io.orrery.proto.log.Mutation;
import io.orrery.proto.log.Proposal;
import io.orrery.query.index.IndexPolicy;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Loads one replica's store with 1 KB documents and queries it, with no Raft and no network.
 * Arguments: a new folder, the number of documents, and optionally an indexing policy.
 */
final class StoreBenchmark {
  private static final int COMMITS_PER_ENTRY = 32;
  private static final long MEMORY_BYTES = 512 << 20;

  private final SplittableRandom random = new SplittableRandom(1);
  private final ReplicaStore store;
  private final Container container;
  private final int documents;

  private StoreBenchmark(ReplicaStore store, Container container, int documents) {
    this.store = store;
    this.container = container;
    this.documents = documents;
  }

  public static void main(String[] arguments) {
    Container container =
        Containers.parse(
            ByteString.copyFromUtf8(
                "{\"id\":\"c\",\"partitionKey\":{\"paths\":[\"/pk\"]},\"indexingPolicy\":%s}"
                    .formatted(arguments.length > 2 ? arguments[2] : "{}")));
    try (StorageBudget budget = new StorageBudget(MEMORY_BYTES);
        ReplicaStore store = new ReplicaStore(Path.of(arguments[0]), budget, PendingDigest::close)) {
      StoreBenchmark benchmark = new StoreBenchmark(store, container, Integer.parseInt(arguments[1]));
      benchmark.load();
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

  private void apply(Proposal.Builder entry) {
    long index = store.applied().getRaftIndex();
    store.apply(1, index + 1, entry.setPrevious(index).setId(index + 1).build());
  }

  private Commit.Builder creation(int number) {
    StringBuilder json = new StringBuilder(1024);
    json.append("{\"id\":\"d").append(number).append("\",\"pk\":\"k").append(number % 5000);
    json.append("\",\"group\":").append(number % (documents / 10));
    json.append(",\"bucket\":").append(number % 100);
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
            Mutation.newBuilder().setEpk(ByteString.copyFrom(epk)).setId("d" + number).setItem(item));
  }

  private static long threadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static long processNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
  }

  @com.google.errorprone.annotations.FormatMethod
  private static void say(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
