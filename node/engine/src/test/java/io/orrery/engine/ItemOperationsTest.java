package io.orrery.engine;

import static io.orrery.engine.TestClient.read;
import static io.orrery.engine.TestClient.upsert;
import static io.orrery.engine.TestClient.value;
import static io.orrery.engine.TestClient.write;
import static io.orrery.proto.api.WriteItem.Kind.CREATE;
import static io.orrery.proto.api.WriteItem.Kind.DELETE;
import static io.orrery.proto.api.WriteItem.Kind.REPLACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.model.Limits;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestId;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import io.orrery.replication.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ItemOperationsTest {
  private static TestCluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = TestCluster.shape().regions("west").nodes(3).start(folder);
    cluster.account().createContainer(3);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void anyNodeAnswersEachKindOfWrite() {
    assertThat(cluster.at("west-1").call(write(REPLACE, "life", 0, 0)).getStatus()).isEqualTo(404);
    assertThat(cluster.at("west-2").call(write(CREATE, "life", 1, 0)).getStatus()).isEqualTo(201);
    assertThat(cluster.at("west-3").call(write(CREATE, "life", 2, 0)).getStatus()).isEqualTo(409);
    assertThat(cluster.at("west-1").call(write(REPLACE, "life", 3, 0)).getStatus()).isEqualTo(200);
    assertThat(value(cluster.at("west-2").call(read("life")))).isEqualTo(3);
    assertThat(cluster.at("west-3").call(write(DELETE, "life", 0, 0)).getStatus()).isEqualTo(204);
    assertThat(cluster.account().call(read("life")).getStatus()).isEqualTo(404);
    assertThat(cluster.account().call(upsert("life", 4)).getStatus()).isEqualTo(201);
  }

  @Test
  void ofRacingConditionalWritesExactlyOneWins() {
    String etag = cluster.account().must(upsert("race", 0)).getEtag();
    List<CompletableFuture<Response>> racers = new ArrayList<>();
    for (int i = 1; i <= 30; i++) {
      Request.Builder request = write(REPLACE, "race", i, 0);
      request.getWriteItemBuilder().setIfMatch(etag);
      racers.add(cluster.at("west-" + (1 + i % 3)).send(request));
    }
    List<Response> answers = racers.stream().map(CompletableFuture::join).toList();

    assertThat(answers).filteredOn(answer -> answer.getStatus() == 412).hasSize(29);
    assertThat(answers)
        .filteredOn(answer -> answer.getStatus() == 200)
        .singleElement()
        .satisfies(
            winner ->
                assertThat(cluster.account().must(read("race")).getBody())
                    .isEqualTo(winner.getBody()));
  }

  @Test
  void aRetryGetsTheFirstAnswerAndAppliesNothing() {
    Request.Builder create =
        write(CREATE, "once", 1, 0).setId(RequestId.newBuilder().setHigh(7).setLow(1));
    Response first = cluster.at("west-1").must(create);
    cluster.account().must(write(DELETE, "once", 0, 0));

    Response again = cluster.at("west-2").call(create.setRetry(true));

    assertThat(again.getStatus()).isEqualTo(201);
    assertThat(again.getBody()).isEqualTo(first.getBody());
    assertThat(cluster.account().call(read("once")).getStatus()).isEqualTo(404);
  }

  @Test
  void anOriginalThatArrivesAfterItsRetryWasRefusedIsRefusedToo() {
    Request.Builder replace =
        write(REPLACE, "late", 1, 0).setId(RequestId.newBuilder().setHigh(7).setLow(2));
    assertThat(cluster.account().call(replace.setRetry(true)).getStatus()).isEqualTo(404);
    cluster.account().must(upsert("late", 2));

    assertThat(cluster.account().call(replace.setRetry(false)).getStatus()).isEqualTo(404);
    assertThat(value(cluster.account().call(read("late")))).isEqualTo(2);
  }

  @Test
  void theLargestItemsDoNotCostTheLeaderItsTerm() {
    List<Long> terms = terms();
    int padding = Limits.MAX_ITEM_BYTES - 100;
    List<CompletableFuture<Response>> writes =
        IntStream.range(0, 8)
            .mapToObj(
                i -> cluster.account().send(write(WriteItem.Kind.UPSERT, "large", i, padding)))
            .toList();

    assertThat(writes).allSatisfy(sent -> assertThat(sent.join().getStatus()).isIn(200, 201));
    assertThat(cluster.account().must(read("large")).getBody().size()).isGreaterThan(padding);
    assertThat(cluster.account().call(write(CREATE, "huge", 0, Limits.MAX_ITEM_BYTES)).getStatus())
        .isEqualTo(413);
    assertThat(terms()).isEqualTo(terms);
  }

  @Test
  void theFeedGivesEachItemOnceAcrossPagesAndPartitions() {
    cluster.account().load("fed", 300, 0);

    assertThat(cluster.at("west-2").ids())
        .filteredOn(id -> id.startsWith("fed"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 300).mapToObj(i -> "fed" + i).toList());
  }

  @Test
  void leadersAreSpreadOverTheNodes() {
    TestAdmin.eventually(
        () ->
            assertThat(cluster.admin().status().getPartitionsList())
                .extracting(partition -> partition.getRegions(0).getNodes(0))
                .contains("west-1", "west-2", "west-3"));
  }

  @Test
  void aRequestMayNotStrengthenTheLevel() {
    assertThat(
            cluster.account().call(read("x").setConsistency(ConsistencyLevel.STRONG)).getStatus())
        .isEqualTo(400);
  }

  @Test
  void aTokenThatNoRegionHasReachedIsNotAvailable() {
    String range = cluster.account().must(upsert("ahead", 1)).getRangeId();

    Response answer =
        cluster.at("west-2").call(read("ahead").setSessionToken(range + ":1#99999999"));

    assertThat(List.of(answer.getStatus(), answer.getSubStatus())).containsExactly(404, 1002);
  }

  @Test
  void aDroppedContainerLeavesNoFilesAndItsNameCanBeUsedAgain() throws IOException {
    Path replicas = cluster.folder("west-1").resolve("replicas");
    int before = Folders.list(replicas).size();
    Target scratch = TestClient.ITEMS.toBuilder().setContainer("scratch").build();
    String firstRid = cluster.account().must(TestClient.container("scratch", 1)).getOwnerRid();
    cluster.account().must(upsert("a", 1).setTarget(scratch));

    cluster
        .at("west-3")
        .must(
            Request.newBuilder()
                .setTarget(scratch)
                .setContainer(
                    ResourceOperation.newBuilder().setKind(ResourceOperation.Kind.DELETE)));

    assertThat(cluster.at("west-1").call(read("a").setTarget(scratch)).getSubStatus())
        .isEqualTo(1003);
    TestAdmin.eventually(() -> assertThat(Folders.list(replicas)).hasSize(before));
    cluster.account().must(TestClient.container("scratch", 1));
    assertThat(cluster.at("west-2").call(read("a").setTarget(scratch)).getStatus()).isEqualTo(404);
    assertThat(
            cluster
                .at("west-2")
                .call(read("a").setTarget(scratch.toBuilder().setIntendedContainerRid(firstRid)))
                .getSubStatus())
        .isEqualTo(1024);
  }

  private static List<Long> terms() {
    cluster.admin().awaitIdentical(3);
    return cluster.admin().status().getPartitionsList().stream()
        .limit(3)
        .map(p -> p.getRegions(0).getTerm())
        .toList();
  }
}
