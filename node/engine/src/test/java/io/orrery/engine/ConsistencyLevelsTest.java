package io.orrery.engine;

import static io.orrery.engine.TestAdmin.eventually;
import static io.orrery.engine.TestClient.read;
import static io.orrery.engine.TestClient.upsert;
import static io.orrery.engine.TestClient.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.ClusterStatus;
import io.orrery.proto.api.Configure;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.RegionStatus;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsistencyLevelsTest {
  private static final int WAN_MILLIS = 200;

  @TempDir Path folder;

  @Test
  void eventualReadsElsewhereAreSeenStaleAndSessionReadsNever() {
    try (TestCluster cluster = TestCluster.shape().wan(WAN_MILLIS).start(folder)) {
      cluster.account().createContainer(1);
      int stale = 0;
      for (int i = 1; i <= 10; i++) {
        String token = cluster.at("west-1").must(upsert("x", i)).getSessionToken();
        Response eventual =
            cluster.at("east-1").call(read("x").setConsistency(ConsistencyLevel.EVENTUAL));
        stale += eventual.getStatus() == 404 || value(eventual) < i ? 1 : 0;

        assertThat(value(cluster.at("east-1").call(read("x").setSessionToken(token)))).isEqualTo(i);
        assertThat(value(cluster.account().call(read("x")))).isEqualTo(i);
      }
      assertThat(stale).isPositive();

      Response refused = cluster.at("east-1").call(upsert("x", 0));
      assertThat(List.of(refused.getStatus(), refused.getSubStatus())).containsExactly(403, 3);
    }
  }

  @Test
  void lagIsReportedInCommitsAndTimeWhileACutOffWriterKeepsWorking() {
    try (TestCluster cluster = TestCluster.shape().start(folder)) {
      cluster.account().createContainer(1);
      cluster.admin().awaitIdentical(3);
      cluster.admin().cut("west", "east");

      cluster.at("west-1").load("item", 25, 0);

      eventually(
          () -> {
            assertThat(cluster.admin().region("east").getLagOps()).isEqualTo(25);
            assertThat(cluster.admin().region("east").getLagMillis()).isGreaterThan(500);
            assertThat(cluster.admin().region("europe").getLagOps()).isZero();
          });
      cluster.admin().isolate("west");
      eventually(() -> assertThat(cluster.admin().region("west").getHealthy()).isFalse());
      cluster.at("west-1").load("more", 5, 0);
      assertThat(cluster.admin().status().getWriteRegion()).isEqualTo("west");

      cluster.admin().heal();
      assertThat(cluster.admin().awaitIdentical(3)).isEqualTo(30);
      eventually(() -> assertThat(cluster.admin().region("east").getLagMillis()).isZero());
    }
  }

  @Test
  void aStrongWriteWaitsForEveryRegionAndAStrongReadForNone() {
    try (TestCluster cluster =
        TestCluster.shape().level(ConsistencyLevel.STRONG).wan(WAN_MILLIS).start(folder)) {
      cluster.account().createContainer(1);
      for (int i = 1; i <= 5; i++) {
        long start = System.nanoTime();
        cluster.at("west-1").must(upsert("x", i));
        assertThat(Duration.ofNanos(System.nanoTime() - start).toMillis())
            .isGreaterThanOrEqualTo(WAN_MILLIS);

        for (String region : List.of("east", "europe", "west")) {
          Response local =
              cluster.at(region + "-1").call(read("x").setConsistency(ConsistencyLevel.EVENTUAL));
          assertThat(value(local)).isEqualTo(i);
          assertThat(value(cluster.at(region + "-1").call(read("x")))).isEqualTo(i);
        }
      }

      // With the link to the write region gone, a read that needed a round trip could not be
      // served.
      cluster.admin().cut("west", "east");
      Response answer = cluster.at("east-1").call(read("x"));
      assertThat(value(answer)).isEqualTo(5);
      assertThat(answer.getRegion()).isEqualTo("east");
    }
  }

  @Test
  void boundedReadsAreLocalAndNeverMoreThanKBehind() throws InterruptedException {
    int k = 3;
    try (TestCluster cluster = TestCluster.shape().staleness(k, 5).wan(WAN_MILLIS).start(folder)) {
      cluster.account().createContainer(1);
      eventually(() -> cluster.account().must(upsert("x", 0)));
      eventually(
          () -> assertThat(cluster.at("east-1").must(read("x")).getRegion()).isEqualTo("east"));

      long worst = 0;
      for (int written = 1; written <= 20; written++) {
        Request.Builder next = upsert("x", written);
        eventually(() -> cluster.at("west-1").must(next));
        Response answer = cluster.at("east-1").call(read("x"));

        assertThat(answer.getRegion()).isEqualTo("east");
        worst = Math.max(worst, written - value(answer));
        assertThat(value(cluster.at("west-1").call(read("x")))).isEqualTo(written);
      }
      assertThat(worst).isBetween(1L, (long) k);
    }
  }

  @Test
  void aRegionMoreThanTBehindThrottlesTheWriterAndServesNothingStale() {
    try (TestCluster cluster = TestCluster.shape().staleness(1_000_000, 1).start(folder)) {
      cluster.account().createContainer(1);
      eventually(() -> cluster.account().must(upsert("x", 1)));
      cluster.admin().awaitIdentical(3);

      cluster.admin().cut("west", "east");
      cluster.at("west-1").must(upsert("x", 2));
      eventually(
          () -> assertThat(cluster.at("west-1").call(upsert("y", 1)).getStatus()).isEqualTo(429));

      // The throttled write was held until more than T had passed since x changed.
      Response answer = cluster.at("east-1").call(read("x"));
      assertThat(answer.getStatus() == 200 ? value(answer) : 2).isEqualTo(2);
      cluster.admin().awaitMembership("east", Membership.OUT);
      eventually(() -> cluster.at("west-1").must(upsert("x", 3)));
      eventually(
          () -> assertThat(cluster.at("east-1").call(read("x")).getSubStatus()).isEqualTo(1008));

      cluster.admin().heal();
      cluster.admin().awaitMembership("east", Membership.MEMBER);
      eventually(() -> assertThat(value(cluster.at("east-1").call(read("x")))).isEqualTo(3));
    }
  }

  @Test
  void theLevelAndPrioritiesChangeUnderLoad() throws InterruptedException {
    try (TestCluster cluster = TestCluster.shape().wan(20).start(folder)) {
      cluster.account().createContainer(2);
      Load load = new Load(cluster.at("west-1"), 2);
      try (load) {
        cluster.admin().configure(Configure.newBuilder().setLevel(ConsistencyLevel.STRONG));
        cluster.at("west-1").must(upsert("x", 1));
        assertThat(
                value(
                    cluster
                        .at("europe-1")
                        .call(read("x").setConsistency(ConsistencyLevel.EVENTUAL))))
            .isEqualTo(1);

        cluster
            .admin()
            .configure(
                Configure.newBuilder()
                    .setLevel(ConsistencyLevel.EVENTUAL)
                    .addAllPriorities(List.of("europe", "west", "east")));
        load.awaitProgress();
      }
      ClusterStatus status = cluster.admin().status();
      assertThat(status.getPolicy().getLevel()).isEqualTo(ConsistencyLevel.EVENTUAL);
      assertThat(status.getRegionsList())
          .extracting(RegionStatus::getName)
          .containsExactly("europe", "west", "east");
      assertThat(status.getWriteRegion()).isEqualTo("west");
      assertThat(load.errors()).isEmpty();
    }
  }
}
