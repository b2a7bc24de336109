package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.orrery.client.BulkWriter;
import io.orrery.client.Change;
import io.orrery.client.ChangeFeed;
import io.orrery.client.ChangeFeedProcessor;
import io.orrery.client.ChangePage;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.FeedRange;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The change feed and its processor, through the Java client. */
class ClientChangeFeedTest {
  private static final int KEYS = 24;

  @RegisterExtension static final OneNode NODE = new OneNode(options -> options);

  private static Container rows;
  private static Container leases;

  record Row(String id, String k, int n) {
    static Row of(Change change) {
      return change.current().orElseThrow().as(Row.class);
    }
  }

  @BeforeAll
  static void create() {
    rows = NODE.create(ContainerSpec.of("rows", "/k").withCapacity(OneNode.FOUR_PARTITIONS));
    leases = NODE.create(ContainerSpec.of("leases", "/id"));
  }

  private static ConditionFactory await() {
    return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20));
  }

  private static List<Change> drain(ChangeFeed feed, String from) {
    List<Change> changes = new ArrayList<>();
    ChangePage page = feed.page(from).execute();
    while (!page.caughtUp()) {
      changes.addAll(page.changes());
      page = feed.page(page.continuation()).execute();
    }
    return changes;
  }

  private static void writeToEveryKey(String id, int n) {
    try (BulkWriter bulk = rows.bulkWriter().execute()) {
      IntStream.range(0, KEYS).forEach(key -> bulk.add(rows.upsert(new Row(id, "k" + key, n))));
    }
  }

  @Test
  void feedRangesShareOutTheLatestVersions() {
    writeToEveryKey("latest", 1);
    writeToEveryKey("latest", 2);
    List<FeedRange> ranges = rows.feedRanges().execute();

    assertThat(ranges).hasSize(4);
    assertThat(
            ranges.stream()
                .flatMap(range -> drain(rows.changes().range(range).pageSize(3), "").stream()))
        .filteredOn(change -> change.id().equals("latest"))
        .hasSize(KEYS)
        .allMatch(change -> change.type() == Change.Type.LATEST && Row.of(change).n() == 2);
    assertThat(drain(rows.changes().since(Instant.now().plusSeconds(3600)), "")).isEmpty();
    assertThat(drain(rows.changes().since(Instant.EPOCH), "")).hasSizeGreaterThanOrEqualTo(KEYS);
  }

  @Test
  void allVersionsComeWithTheirEarlierOnesAndACommitIsNeverCut() {
    Key key = Key.of("all");
    ChangeFeed feed = rows.changes().allVersionsAndDeletes().key(key).pageSize(1);
    String start = feed.firstPage().execute().continuation();

    rows.batch(key)
        .add(rows.create("{\"id\":\"a\",\"k\":\"all\",\"n\":1,\"é\":1.10}"))
        .add(rows.create(new Row("b", "all", 1)))
        .execute();
    rows.upsert(new Row("elsewhere", "other", 1)).execute();
    rows.upsert(new Row("a", "all", 2)).execute();
    rows.delete("a", key).execute();

    assertThat(feed.lag(start).execute()).isGreaterThanOrEqualTo(3);
    assertThat(feed.page(start).execute().changes()).hasSize(2);
    List<Change> changes = drain(feed, start);
    assertThat(changes)
        .extracting(
            Change::id,
            Change::type,
            change -> change.previous().map(item -> item.as(Row.class).n()).orElse(0),
            change -> change.current().map(item -> item.as(Row.class).n()).orElse(0))
        .containsExactly(
            tuple("a", Change.Type.CREATE, 0, 1),
            tuple("b", Change.Type.CREATE, 0, 1),
            tuple("a", Change.Type.REPLACE, 1, 2),
            tuple("a", Change.Type.DELETE, 2, 0));
    assertThat(changes.get(0).current().orElseThrow().toString()).contains("\"é\":1.10");
  }

  @Test
  void aWaitingReadIsAnsweredByTheNextCommit() {
    ChangeFeed feed = rows.changes().fromNow();
    String now = feed.firstPage().execute().continuation();
    var waiting = feed.waitUpTo(ChangeFeed.MAX_WAIT).page(now).executeAsync();
    feed.lag(now).execute();

    rows.upsert(new Row("pushed", "k", 1)).execute();

    assertThat(waiting.join().changes()).map(Change::id).containsExactly("pushed");
  }

  @Test
  void instancesShareRangesAndTakeOverAndEveryKeyStaysInOrder() throws IOException {
    Map<String, Integer> reached = new ConcurrentHashMap<>();
    List<Row> skips = new CopyOnWriteArrayList<>();
    ChangeFeedProcessor.Handler handler =
        (range, changes) -> {
          for (Change change : changes) {
            Row row = Row.of(change);
            if (row.n() > reached.getOrDefault(row.k(), 0) + 1) {
              skips.add(row);
            }
            reached.merge(row.k(), row.n(), Math::max);
          }
        };
    AtomicInteger version = new AtomicInteger();
    Runnable write = () -> writeToEveryKey("shared", version.incrementAndGet());
    OrreryClient doomed = NODE.connect();

    try (ChangeFeedProcessor first = shared(doomed).start(handler)) {
      await().until(() -> ranges(first, write) == 4);
      try (ChangeFeedProcessor second = shared(NODE.client).start(handler)) {
        await().until(() -> ranges(second, write) == 2 && first.ranges().size() == 2);
        assertThat(first.ranges()).doesNotContainAnyElementsOf(second.ranges());

        // Without its client the first can neither checkpoint nor release, as if it had died.
        doomed.close();

        await().until(() -> ranges(second, write) == 4);
        await().until(() -> second.estimateLag() == 0);
      }
    }

    assertThat(skips).isEmpty();
    assertThat(reached.values()).hasSize(KEYS).containsOnly(version.get());
  }

  private static ChangeFeedProcessor.Builder shared(OrreryClient client) {
    return client
        .container("app", "rows")
        .processor("shared", client.container("app", "leases"))
        .allVersionsAndDeletes()
        .leaseDuration(Duration.ofSeconds(2))
        .onError(expected -> {});
  }

  private static int ranges(ChangeFeedProcessor processor, Runnable meanwhile) {
    meanwhile.run();
    return processor.ranges().size();
  }

  @Test
  void aPageComesAgainAfterAThrowAndARestartGoesOnFromTheCheckpoint() {
    List<Integer> handled = new CopyOnWriteArrayList<>();
    List<Exception> errors = new CopyOnWriteArrayList<>();
    AtomicBoolean broken = new AtomicBoolean(true);
    ChangeFeedProcessor.Builder builder = rows.processor("resumed", leases).onError(errors::add);
    ChangeFeedProcessor.Handler handler =
        (range, changes) -> {
          if (broken.get()) {
            throw new IOException("not yet");
          }
          changes.stream()
              .filter(c -> c.id().equals("resumed"))
              .forEach(c -> handled.add(Row.of(c).n()));
        };
    rows.upsert(new Row("resumed", "k", 1)).execute();

    try (ChangeFeedProcessor processor = builder.start(handler)) {
      await().until(() -> !errors.isEmpty());
      assertThat(processor.estimateLag()).isPositive();
      broken.set(false);
      await().until(() -> !handled.isEmpty());
    }
    rows.upsert(new Row("resumed", "k2", 2)).execute();
    try (ChangeFeedProcessor processor = builder.start(handler)) {
      await().until(() -> processor.estimateLag() == 0);
    }

    assertThat(handled).containsExactly(1, 2);
    assertThatThrownBy(() -> builder.allVersionsAndDeletes().start(handler))
        .hasMessageContaining("other mode");
    assertThatThrownBy(() -> leases.processor("p", rows).start(handler))
        .hasMessageContaining("/id");
  }
}
