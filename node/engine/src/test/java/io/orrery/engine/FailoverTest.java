package io.orrery.engine;

import static io.orrery.engine.TestAdmin.eventually;
import static io.orrery.engine.TestClient.read;
import static io.orrery.engine.TestClient.upsert;
import static io.orrery.engine.TestClient.value;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.proto.SessionToken;
import io.orrery.proto.api.ConflictOperation;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Membership;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailoverTest {
  @TempDir Path folder;

  @Test
  void aPlannedFailoverUnderLoadLosesNothingAndShowsNoError() throws InterruptedException {
    try (TestCluster cluster = TestCluster.shape().nodes(3).wan(50).start(folder)) {
      cluster.account().createContainer(2);
      String token = cluster.account().must(upsert("before", 1)).getSessionToken();
      Load load = new Load(cluster.account(), 4);
      try (load) {
        for (String region : List.of("east", "west", "europe")) {
          cluster.admin().failover(region, false);
          assertThat(cluster.at(region + "-2").must(upsert("probe", 1)).getRegion())
              .isEqualTo(region);
          load.awaitProgress();
        }
      }

      assertThat(load.errors()).isEmpty();
      assertThat(cluster.admin().awaitIdentical(9)).isEqualTo(load.acknowledged().size() + 2);
      assertThat(cluster.account().conflicts()).isEmpty();
      assertThat(cluster.at("west-1").call(upsert("x", 1)).getSubStatus()).isEqualTo(3);
      assertThat(
              value(
                  cluster
                      .at("east-3")
                      .call(read("before").setSessionToken(token).setFailOnLostSession(true))))
          .isEqualTo(1);
    }
  }

  @Test
  void underStrongAnIsolatedWriteRegionIsReplacedWithNothingLostOrStale()
      throws InterruptedException {
    try (TestCluster cluster =
        TestCluster.shape().nodes(3).level(ConsistencyLevel.STRONG).start(folder)) {
      cluster.account().createContainer(2);
      cluster.account().must(upsert("x", 1));
      Load load = new Load(cluster.account(), 4);
      try (load) {
        cluster.admin().isolate("west");
        cluster.account().must(upsert("x", 2));

        assertThat(cluster.admin().status().getWriteRegion()).isEqualTo("east");
        assertThat(cluster.at("west-1").call(read("x")).getSubStatus()).isEqualTo(1008);
        assertThat(cluster.at("west-2").call(upsert("x", 3)).getSubStatus()).isEqualTo(3);
        load.awaitProgress();

        cluster.admin().heal();
        cluster.admin().awaitMembership("west", Membership.MEMBER);
        cluster.admin().failover("west", false);
        load.awaitProgress();
      }

      assertThat(load.errors()).isEmpty();
      assertThat(value(cluster.at("west-3").call(read("x")))).isEqualTo(2);
      assertThat(cluster.admin().awaitIdentical(9)).isEqualTo(load.acknowledged().size() + 1);
    }
  }

  @Test
  void underStrongNoTokenNamesACommitThatAFailoverCanLose() {
    try (TestCluster cluster =
        TestCluster.shape().level(ConsistencyLevel.STRONG).wan(400).start(folder)) {
      TestClient west = cluster.at("west-1");
      west.createContainer(1);
      long before = lsn(west.must(upsert("x", 1)));
      CompletableFuture<Response> first = west.send(upsert("first", 1));
      eventually(() -> west.must(read("first").setConsistency(ConsistencyLevel.EVENTUAL)));
      CompletableFuture<Response> second = west.send(upsert("second", 1));
      eventually(() -> west.must(read("second").setConsistency(ConsistencyLevel.EVENTUAL)));
      long readAt = lsn(west.must(read("x")));

      assertThat(readAt)
          .isBetween(before, second.isDone() ? lsn(second.join()) : lsn(first.join()));
      assertThat(lsn(first.join())).isLessThan(lsn(second.join()));
    }
  }

  @Test
  void aForcedFailoverLeavesEveryLostWriteInTheConflictsFeed() {
    try (TestCluster cluster = TestCluster.shape().start(folder)) {
      cluster.account().createContainer(1);
      cluster.account().must(upsert("doomed", 1));
      String survived = cluster.account().must(upsert("kept", 1)).getSessionToken();
      cluster.admin().awaitIdentical(3);
      cluster.admin().isolate("west");
      TestClient west = cluster.at("west-1");
      west.load("lost", 120, 20_000);
      west.must(TestClient.write(WriteItem.Kind.DELETE, "doomed", 0, 0));
      String lost = west.must(upsert("kept", 2)).getSessionToken();

      eventually(() -> cluster.admin().failover("east", true));

      TestClient europe = cluster.at("europe-1");
      assertThat(
              value(europe.call(read("kept").setSessionToken(survived).setFailOnLostSession(true))))
          .isEqualTo(1);
      assertThat(
              europe
                  .call(read("kept").setSessionToken(lost).setFailOnLostSession(true))
                  .getSubStatus())
          .isEqualTo(9001);
      assertThat(
              cluster
                  .account()
                  .call(upsert("y", 1).setSessionToken(lost).setFailOnLostSession(true))
                  .getSubStatus())
          .isEqualTo(9001);
      Response excused = europe.call(read("kept").setSessionToken(lost));
      assertThat(value(excused)).isEqualTo(1);
      assertThat(excused.getSessionLost()).isTrue();
      assertThat(SessionToken.parseAll(excused.getSessionToken()).get(0).lsn())
          .isGreaterThanOrEqualTo(2L << 40);

      cluster.admin().heal();

      assertThat(cluster.admin().awaitIdentical(3)).isEqualTo(2);
      assertThat(cluster.account().conflicts()).hasSize(122);
      eventually(() -> assertThat(west.conflicts()).hasSize(122));
      List<ByteString> conflicts = west.conflicts();
      String all = conflicts.stream().map(ByteString::toStringUtf8).collect(Collectors.joining());
      assertThat(IntStream.range(0, 120)).allMatch(i -> all.contains("lost" + i + "\\\""));
      assertThat(value(west.call(read("doomed")))).isEqualTo(1);

      Request.Builder resolve =
          Request.newBuilder()
              .setTarget(TestClient.ITEMS)
              .setConflict(
                  ConflictOperation.newBuilder().setDelete(TestClient.id(conflicts.get(0))));
      assertThat(cluster.account().call(resolve).getStatus()).isEqualTo(204);
      assertThat(cluster.account().call(resolve).getStatus()).isEqualTo(404);
      assertThat(cluster.account().conflicts()).hasSize(121);
    }
  }

  @Test
  void aPromotedRegionFirstTakesWhatASurvivorHas() {
    try (TestCluster cluster = TestCluster.shape().start(folder)) {
      cluster.account().createContainer(1);
      cluster.admin().awaitIdentical(3);
      cluster.admin().cut("west", "east");
      cluster.at("west-1").load("item", 100, 20_000);
      eventually(() -> assertThat(cluster.at("europe-1").ids()).hasSize(100));
      cluster.stop("west-1");

      eventually(() -> cluster.admin().failover("east", true));

      assertThat(cluster.at("east-1").ids()).hasSize(100);
    }
  }

  @Test
  void twoRegionsFailOverByTheirWitness() {
    try (TestCluster cluster =
        TestCluster.shape().regions("west", "east").level(ConsistencyLevel.STRONG).start(folder)) {
      cluster.account().createContainer(1);
      cluster.account().must(upsert("x", 1));

      cluster.stop("west-1");

      assertThat(cluster.account().must(upsert("y", 1)).getRegion()).isEqualTo("east");
      assertThat(value(cluster.at("east-1").call(read("x")))).isEqualTo(1);
    }
  }

  @Test
  void aRegionCutFromTheWriterAloneIsRemovedAndTheWriterStays() {
    try (TestCluster cluster = TestCluster.shape().level(ConsistencyLevel.STRONG).start(folder)) {
      cluster.account().createContainer(1);
      cluster.account().must(upsert("x", 1));

      cluster.admin().cut("west", "east");
      cluster.at("west-1").must(upsert("x", 2));

      assertThat(cluster.admin().status().getWriteRegion()).isEqualTo("west");
      assertThat(cluster.admin().region("east").getMembership()).isEqualTo(Membership.OUT);
      assertThat(cluster.at("east-1").call(read("x")).getSubStatus()).isEqualTo(1008);
    }
  }

  private static long lsn(Response response) {
    return SessionToken.parseAll(response.getSessionToken()).get(0).lsn();
  }
}
