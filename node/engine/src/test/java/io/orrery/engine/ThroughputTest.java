package io.orrery.engine;

import static io.orrery.engine.TestAdmin.eventually;
import static io.orrery.engine.TestContainer.create;
import static io.orrery.engine.TestContainer.operation;
import static io.orrery.engine.TestContainer.statuses;
import static io.orrery.proto.api.WriteItem.Kind.CREATE;
import static io.orrery.proto.api.WriteItem.Kind.DELETE;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.model.Throughputs;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.OfferOperation;
import io.orrery.proto.api.PartitionUsage;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Throughput;
import io.orrery.replication.Quotas;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThroughputTest {
  private static final String UNINDEXED = ",'indexingPolicy':{'indexingMode':'none'}";
  private static TestCluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster =
        TestCluster.shape()
            .regions("west")
            .nodes(3)
            .level(ConsistencyLevel.STRONG)
            .quotas(Quotas.DEFAULT)
            .start(folder);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void chargesFollowSizeTermsKeysLevelAndFanOut() {
    TestContainer plain = create(cluster.account(), 1, UNINDEXED);
    TestContainer indexed =
        create(cluster.account(), 3, ",'uniqueKeyPolicy':{'uniqueKeys':[{'paths':['/n']}]}");
    plain.put("k", "large", ",'pad':'" + "x".repeat(102_400 - 31) + "'");
    Request.Builder weak =
        plain
            .request()
            .setConsistency(ConsistencyLevel.SESSION)
            .setReadItem(ReadItem.newBuilder().setKey(TestContainer.key("k")).setId("large"));

    assertThat(plain.put("k", "a", "").getRequestCharge()).isEqualTo(5.5);
    assertThat(plain.put("k", "a", "").getRequestCharge()).isEqualTo(11);
    assertThat(plain.read("k", "a").getRequestCharge()).isEqualTo(2);
    assertThat(cluster.account().must(weak).getRequestCharge()).isEqualTo(10);
    assertThat(plain.write(operation(CREATE, "k", "a", "")).getRequestCharge()).isEqualTo(1);
    assertThat(
            plain
                .batch("k", operation(DELETE, "k", "a", ""), operation(CREATE, "k", "b", ""))
                .getRequestCharge())
        .isEqualTo(11);
    assertThat(indexed.put("k", "a", ",'n':1").getRequestCharge()).isEqualTo(7.3);
    assertThat(charge(indexed, "SELECT * FROM c WHERE c.n = 1 AND c.k = 'k'")).isBetween(5.0, 5.5);
    assertThat(charge(indexed, "SELECT * FROM c WHERE c.n = 1")).isBetween(15.0, 15.5);
  }

  @Test
  void aSpentBudgetRefusesOnEveryReplicaAndLeavesItsNeighbourAlone() {
    TestContainer items = create(cluster.account(), 1, UNINDEXED);
    TestContainer neighbour = create(cluster.account(), 1, UNINDEXED);
    items.put("hot", "a", "");
    cluster.account().must(offer(items, Throughput.Mode.MANUAL, 400));
    // A debt of some seconds.
    String large = ",'pad':'" + "x".repeat(2_000_000) + "'";
    Response bulk =
        items.batch(null, operation(CREATE, "hot", "b", large), operation(CREATE, "hot", "c", ""));
    eventually(() -> items.put("hot", "b", large));

    assertThat(statuses(bulk)).containsExactly(201, 429);
    Response refused = items.write(operation(CREATE, "hot", "d", ""));
    assertThat(refused.getSubStatus()).isEqualTo(3200);
    assertThat(refused.getRetryAfterMillis()).isBetween(1, 5000);
    for (String node : List.of("west-1", "west-2", "west-3")) {
      assertThat(
              cluster
                  .at(node)
                  .call(
                      items
                          .request()
                          .setConsistency(ConsistencyLevel.EVENTUAL)
                          .setReadFeed(ReadFeed.getDefaultInstance()))
                  .getStatus())
          .isEqualTo(429);
    }
    neighbour.put("hot", "a", "");
    PartitionUsage usage = SplitTest.usage(items).get(0);
    assertThat(usage.getBudget()).isEqualTo(400);
    assertThat(usage.getRegions(0).getThrottlesPerSecond()).isPositive();
    assertThat(usage.getRegions(0).getHottestKeys(0).getKey())
        .isEqualTo("[\"hot\"]")
        .isEqualTo(usage.getLargestKeys(0).getKey());
    eventually(() -> assertThat(items.read("hot", "d").getStatus()).isEqualTo(404));
  }

  @Test
  void throughputCannotFallBelowItsFloor() {
    TestContainer items = create(cluster.account(), 1, "");

    assertThat(cluster.account().call(offer(items, Throughput.Mode.MANUAL, 300)).getStatus())
        .isEqualTo(400);
    assertThat(
            cluster
                .account()
                .must(offer(items, Throughput.Mode.AUTOSCALE, 10_000))
                .getOffer()
                .getMinimum())
        .isEqualTo(1000);
    assertThat(Throughputs.floor(Throughput.Mode.MANUAL, 100_000, 0)).isEqualTo(1000);
    assertThat(Throughputs.floor(Throughput.Mode.AUTOSCALE, 100_000, 0)).isEqualTo(10_000);
    assertThat(Throughputs.floor(Throughput.Mode.MANUAL, 400, 450L << 30)).isEqualTo(500);
  }

  private static double charge(TestContainer items, String query) {
    return items
        .client()
        .must(items.request().setQuery(QueryOperation.newBuilder().setText(query)))
        .getRequestCharge();
  }

  private static Request.Builder offer(TestContainer items, Throughput.Mode mode, int units) {
    return items
        .request()
        .setOffer(
            OfferOperation.newBuilder()
                .setReplace(Throughput.newBuilder().setMode(mode).setRequestUnits(units)));
  }
}
