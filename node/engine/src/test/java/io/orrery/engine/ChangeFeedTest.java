package io.orrery.engine;

import static io.orrery.engine.TestAdmin.eventually;
import static io.orrery.engine.TestContainer.create;
import static io.orrery.engine.TestContainer.key;
import static io.orrery.engine.TestContainer.operation;
import static io.orrery.engine.TestContainer.tree;
import static io.orrery.proto.api.WriteItem.Kind.CREATE;
import static io.orrery.proto.api.WriteItem.Kind.DELETE;
import static io.orrery.proto.api.WriteItem.Kind.REPLACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.api.ReadChanges;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.Response;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The change feed, and time to live, whose deletes it shows. */
class ChangeFeedTest {
  private static TestCluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = TestCluster.shape().start(folder);
  }

  @AfterAll
  static void stop() {
    try (TestCluster closing = cluster) {
      closing.admin().awaitIdentical(3);
    }
  }

  @Test
  void latestVersionsComeOnceEachInEveryRegionAndNoPageCutsACommit() {
    TestContainer items = create(cluster.account(), 3, "");
    items.load(250, i -> "k" + i % 20, "");
    items.put("k0", "i0", ",'n':-1");
    items.write(operation(DELETE, "k1", "i1", ""));
    ReadChanges.Builder feed = ReadChanges.newBuilder();
    feed.getScopeBuilder().getPageBuilder().setMaxItems(1);

    List<JsonNode> page =
        items.changes(feed).getItemsList().stream().map(TestContainer::tree).toList();
    assertThat(page)
        .hasSizeGreaterThan(1)
        .extracting(item -> item.get("_lsn"))
        .containsOnly(page.get(0).get("_lsn"));
    assertThat(items.changes(feed.clone().setMeasureOnly(true)).getChangesBehind()).isEqualTo(11);
    List<JsonNode> all = items.drain(feed);
    assertThat(all)
        .hasSize(249)
        .extracting(item -> item.get("id").asText())
        .doesNotHaveDuplicates()
        .doesNotContain("i1");
    assertThat(items.changes(feed.clone().setMeasureOnly(true)).getChangesBehind()).isZero();
    TestContainer europe = items.through(cluster.at("europe-1"));
    eventually(
        () ->
            assertThat(europe.drain(ReadChanges.newBuilder()))
                .containsExactlyInAnyOrderElementsOf(all));
    assertThat(
            europe.drain(
                ReadChanges.newBuilder().setScope(ReadFeed.newBuilder().setKey(key("k0")))))
        .hasSize(13)
        .last()
        .matches(item -> item.get("n").asInt() == -1);
    assertThat(create(cluster.account(), 1, "").changes(feed).getStatus()).isEqualTo(400);
  }

  @Test
  void startsFromATime() {
    TestContainer items = create(cluster.account(), 1, "");
    long early = timestamp(items.put("k", "early", ""));
    eventually(() -> assertThat(timestamp(items.put("k", "late", ""))).isGreaterThan(early));

    assertThat(items.drain(ReadChanges.newBuilder().setSinceSeconds(early))).hasSize(2);
    assertThat(items.drain(ReadChanges.newBuilder().setSinceSeconds(early + 1)))
        .extracting(item -> item.get("id").asText())
        .containsExactly("late");
    assertThat(items.drain(ReadChanges.newBuilder().setSinceSeconds(early + 3600))).isEmpty();
  }

  @Test
  void allVersionsShowEachChangeAndAWaitingReadGetsTheNext() {
    TestContainer items = create(cluster.account(), 2, "");
    ReadChanges.Builder feed = items.watch();
    items.put("k", "a", ",'n':1");
    items.put("k", "a", ",'n':2");
    items.write(operation(DELETE, "k", "a", ""));

    assertThat(items.drain(feed))
        .extracting(
            c ->
                c.at("/metadata/operationType").asText()
                    + " "
                    + c.at("/previous/n")
                    + ">"
                    + c.at("/current/n"))
        .containsExactly("create >1", "replace 1>2", "delete 2>");
    assertThat(items.changes(feed.clone().setWaitMillis(50)).getStatus()).isEqualTo(304);
    CompletableFuture<Response> waiting =
        cluster.at("east-1").send(items.request().setReadChanges(feed.setWaitMillis(1500)));
    items.put("j", "b", "");
    assertThat(waiting.join().getItemsList())
        .singleElement()
        .matches(change -> TestClient.id(change).equals("b"));
    assertThat(items.changes(feed.clearScope().clearStart()).getMessage())
        .contains("starts from now");
  }

  @Test
  void anExpiredItemIsInvisibleBeforeItIsPurgedAndThenShowsAsADelete() {
    TestContainer items =
        create(
            cluster.at("west-1"),
            1,
            ",'defaultTtl':4,'uniqueKeyPolicy':{'uniqueKeys':[{'paths':['/n']}]}");
    assertThat(items.write(operation(CREATE, "k", "bad", ",'ttl':0")).getMessage())
        .contains("ttl must be -1");
    ReadChanges.Builder feed = items.watch();
    // Cut off from the control plane, a region purges nothing.
    cluster.admin().isolate("west");
    try {
      items.put("k", "lasting", ",'n':10,'ttl':-1");
      items.put("k", "long", ",'n':11,'ttl':3600");
      items.put("k", "own", ",'n':12,'ttl':3");
      items.load(5, i -> "k", "");
      eventually(() -> assertThat(items.read("k", "i4").getStatus()).isEqualTo(404));

      assertThat(items.drain(feed)).hasSize(8);
      assertThat(items.query("SELECT VALUE c.id FROM c"))
          .containsExactlyInAnyOrder("lasting", "long");
      assertThat(items.query("SELECT VALUE COUNT(1) FROM c")).containsExactly("2");
      assertThat(items.query("SELECT VALUE COUNT(1) FROM c WHERE c.n >= 0")).containsExactly("2");
      assertThat(items.query("SELECT MIN(c.n) AS a, MAX(c.n) AS b FROM c"))
          .containsExactly("{a:10,b:11}");
      assertThat(items.query("SELECT TOP 1 VALUE c.n FROM c ORDER BY c.n DESC"))
          .containsExactly("11");
      assertThat(
              items
                  .client()
                  .must(items.request().setReadFeed(ReadFeed.getDefaultInstance()))
                  .getItemsCount())
          .isEqualTo(2);
      assertThat(items.drain(ReadChanges.newBuilder())).hasSize(2);
      assertThat(items.write(operation(REPLACE, "k", "i0", "")).getStatus()).isEqualTo(404);
      assertThat(items.write(operation(CREATE, "k", "i0", ",'n':1,'ttl':-1")).getStatus())
          .isEqualTo(201);
    } finally {
      cluster.admin().heal();
    }
    List<JsonNode> changes = new ArrayList<>();
    eventually(
        () -> {
          changes.addAll(items.drain(feed));
          assertThat(changes)
              .filteredOn(change -> change.at("/metadata/timeToLiveExpired").asBoolean())
              .extracting(change -> change.at("/metadata/id").asText())
              .containsExactlyInAnyOrder("own", "i0", "i1", "i2", "i3", "i4");
        });
    assertThat(items.query("SELECT VALUE c.id FROM c"))
        .containsExactlyInAnyOrder("lasting", "long", "i0");
  }

  @Test
  void turningTimeToLiveOnExpiresWhatIsAlreadyThere() {
    TestContainer items = create(cluster.account(), 1, "");
    items.load(1200, i -> "k" + i, "");
    items.put("k", "odd", ",'ttl':'anything'");
    ReadChanges.Builder feed = items.watch();

    assertThat(items.redefine(",'defaultTtl':1").getStatus()).isEqualTo(200);

    List<JsonNode> changes = new ArrayList<>();
    eventually(
        () -> {
          changes.addAll(items.drain(feed));
          assertThat(changes).hasSize(1201);
        });
    assertThat(items.query("SELECT VALUE COUNT(1) FROM c")).containsExactly("0");
  }

  private static long timestamp(Response written) {
    return tree(written.getBody()).get("_ts").asLong();
  }
}
