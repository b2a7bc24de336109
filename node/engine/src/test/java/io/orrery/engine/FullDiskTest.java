package io.orrery.engine;

import static io.orrery.engine.TestAdmin.eventually;
import static io.orrery.engine.TestClient.read;
import static io.orrery.engine.TestClient.upsert;
import static io.orrery.engine.TestClient.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import io.orrery.replication.Folders;
import io.orrery.replication.Quotas;
import io.orrery.replication.Tuning;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FullDiskTest {
  private static final long MIN_FREE_BYTES = 32 << 20;

  @TempDir Path folder;

  @Test
  void aNodeThatStartsShortOfSpaceServesReadsAndRefusesWrites() {
    TestCluster.Shape shape = TestCluster.shape().regions("west");
    try (TestCluster cluster = shape.start(folder)) {
      cluster.account().createContainer(1);
      cluster.account().must(upsert("x", 1));

      shape.tuning(needing(Long.MAX_VALUE / 2));
      cluster.restartAll();

      assertThat(cluster.account().call(upsert("x", 2)).getStatus()).isEqualTo(507);
      assertThat(value(cluster.account().call(read("x")))).isEqualTo(1);
    }
  }

  /** Either the limit is reached, or something else takes the last byte at once. */
  @Tag("extended")
  @ParameterizedTest(name = "{0} nodes in {1}, {2} MB left")
  @CsvSource({"1, west, 24", "1, west, 0", "3, west, 24", "3, west, 0", "1, west east europe, 24"})
  void nodesOnOneFullDiskServeReadsRefuseWritesAndRecover(int nodes, String regions, int left)
      throws Exception {
    String[] names = regions.split(" ");
    try (SmallDisk disk = new SmallDisk(folder.resolve("disk"), 160);
        TestCluster cluster = shape().regions(names).nodes(nodes).start(folder.resolve("disk"))) {
      TestClient client = cluster.account();
      client.createContainer(1);
      client.must(upsert("x", 1));
      Load load = new Load(client, 4);
      try (load) {
        disk.fill(left << 20);
        // Too large for what a Raft log has preallocated, and sent before the node has noticed.
        client.send(TestClient.write(WriteItem.Kind.UPSERT, "large", 0, 1_500_000));

        eventually(() -> assertThat(load.errors()).anyMatch(error -> error.getStatus() == 507));
        assertThat(client.call(upsert("x", 2)).getStatus()).isEqualTo(507);
        assertThat(value(client.call(read("x")))).isEqualTo(1);

        disk.free();
        load.awaitProgress();
      }
      assertNothingLost(cluster, load, nodes * names.length);
    }
  }

  @Tag("extended")
  @ParameterizedTest(name = "{0} MB left")
  @ValueSource(ints = {24, 0})
  void aLeaderWithAFullDiskHandsOverAndLaterCatchesUp(int left) throws Exception {
    try (SmallDisk first = new SmallDisk(folder.resolve("west-1"), 96);
        SmallDisk second = new SmallDisk(folder.resolve("west-2"), 96);
        SmallDisk third = new SmallDisk(folder.resolve("west-3"), 96);
        TestCluster cluster = shape().regions("west").nodes(3).start(folder)) {
      cluster.account().createContainer(1);
      String leader = cluster.admin().set("west").getLeader();
      SmallDisk disk = Map.of("west-1", first, "west-2", second, "west-3", third).get(leader);
      List<Path> replicas = Folders.list(cluster.folder(leader).resolve("replicas"));
      Load load = new Load(cluster.account(), 4);
      try (load) {
        disk.fill(left << 20);
        cluster.account().must(TestClient.write(WriteItem.Kind.UPSERT, "large", 0, 1_500_000));

        eventually(() -> assertThat(cluster.admin().set("west").getLeader()).isNotEqualTo(leader));
        cluster.account().must(upsert("x", 1));
        assertThat(value(cluster.at(leader).call(read("x")))).isEqualTo(1);

        disk.free();
        load.awaitProgress();
      }
      assertNothingLost(cluster, load, 3);
      assertThat(replicas).as("not taken for damaged").allMatch(Files::exists);
    }
  }

  private static void assertNothingLost(TestCluster cluster, Load load, int replicas) {
    assertThat(load.errors()).extracting(Response::getStatus).isSubsetOf(507, 408, 503);
    cluster.admin().awaitIdentical(replicas);
    cluster.restartAll();
    Set<String> stored = Set.copyOf(cluster.account().ids());
    assertThat(load.acknowledged()).filteredOn(id -> !stored.contains(id)).isEmpty();
  }

  private static TestCluster.Shape shape() {
    return TestCluster.shape().level(ConsistencyLevel.STRONG).tuning(needing(MIN_FREE_BYTES));
  }

  private static Tuning needing(long freeBytes) {
    Tuning usual = Tuning.DEFAULT;
    return new Tuning(
        usual.logRetention(),
        usual.logMaxBytes(),
        usual.checkpointBytes(),
        usual.rebuildAfter(),
        freeBytes,
        Quotas.DEFAULT);
  }
}
