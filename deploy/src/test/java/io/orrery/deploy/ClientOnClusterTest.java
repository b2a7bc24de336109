package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Conflict;
import io.orrery.client.Container;
import io.orrery.client.ContainerInfo;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.DatabaseInfo;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.Operation;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Session;
import io.orrery.client.SessionLostException;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The Java client against three real regions. The failovers come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClientOnClusterTest {
  private static final Key KEY = Key.of("k");

  @TempDir static Path folder;
  private static LocalCluster cluster;
  private static OrreryClient client;
  private static Database database;
  private static Container notes;

  record Note(String id, String owner, int value) {
    Note(String id, int value) {
      this(id, "k", value);
    }
  }

  @BeforeAll
  static void start() throws Exception {
    cluster =
        LocalCluster.start(
            LocalOptions.in(folder)
                .unthrottled()
                .regions("west", "east", "europe")
                .nodes(1)
                .wan(Duration.ofMillis(40))
                .freePorts());
    client = OrreryClient.builder(ClusterFile.read(folder)).preferredRegions("europe").build();
    database = client.createDatabase("app").execute();
    notes = database.createContainer(ContainerSpec.of("notes", "/owner")).execute();
  }

  @AfterAll
  static void stop() throws IOException {
    client.close();
    cluster.close();
  }

  private static OrreryException failure(Operation<?> operation) {
    return catchThrowableOfType(OrreryException.class, operation::execute);
  }

  @Test
  void aQuerySeesItsSessionAndGoesOnInAnotherRegionWithTheSameIndex() {
    ContainerSpec spec = ContainerSpec.of("sorted", "/id").withCapacity(Capacity.manual(12_000));
    Container sorted = database.createContainer(spec).execute();
    String sql = "SELECT VALUE c['value'] FROM c ORDER BY c['value'] DESC";
    for (int value = 1; value <= 5; value++) {
      sorted.create(new Note("n" + value, value)).execute();
      assertThat(sorted.query(sql).stream()).hasSize(value);
    }
    String token = sorted.query(sql).pageSize(2).firstPage().execute().continuation();

    String policy = "{\"compositeIndexes\":[[{\"path\":\"/owner\"},{\"path\":\"/value\"}]]}";
    sorted.redefine(spec.withIndexingPolicy(policy)).execute();
    await().until(() -> sorted.indexProgress().execute() == 100);

    assertThat(sorted.query(sql).region("east").page(token).execute().items())
        .map(row -> row.as(Integer.class))
        .containsExactly(3, 2, 1);
    assertThat(failure(sorted.query(sql).consistency(ConsistencyLevel.STRONG).firstPage()))
        .hasMessageContaining("not strengthen");
    assertThat(client.admin().verify(sorted).execute())
        .hasSize(2)
        .allSatisfy(
            partition ->
                assertThat(partition.getReplicasList())
                    .map(ReplicaDigest::getDigest)
                    .hasSize(3)
                    .doesNotContain("")
                    .containsOnly(partition.getReplicas(0).getDigest()));
  }

  @Test
  void writesAndReadsItemsUnderConditions() {
    ItemResponse created = notes.create(new Note("a", 1)).execute();
    assertThat(created.status()).isEqualTo(201);
    assertThat(failure(notes.create(new Note("a", 1))).status()).isEqualTo(409);
    assertThat(notes.read("a", KEY).ifNoneMatch(created.etag()).execute().status()).isEqualTo(304);

    assertThat(
            notes
                .replace("a", new Note("a", 2))
                .ifMatch(created.etag())
                .minimal()
                .execute()
                .hasItem())
        .isFalse();
    assertThat(failure(notes.delete("a", KEY).ifMatch(created.etag())).status()).isEqualTo(412);
    assertThat(failure(notes.upsert(new Note("a", 3)).key(Key.of("other"))).status())
        .isEqualTo(400);
    assertThat(notes.read("a", KEY).execute().item().as(Note.class)).isEqualTo(new Note("a", 2));

    notes.delete("a", KEY).execute();
    assertThat(failure(notes.read("a", KEY)).isNotFound()).isTrue();
    assertThat(failure(notes.read("a", KEY).consistency(ConsistencyLevel.STRONG)).status())
        .isEqualTo(400);
  }

  @Test
  void aSessionReadsItsWritesInAnotherRegionAndItsTokenCanBePassedOn() {
    for (int value = 0; value < 5; value++) {
      notes.upsert(new Note("counter", value)).execute();
      assertThat(notes.read("counter", KEY).execute().item().as(Note.class).value())
          .isEqualTo(value);
    }
    String token = notes.upsert(new Note("counter", 99)).execute().sessionToken();

    ItemResponse read =
        notes.inSession(new Session()).read("counter", KEY).sessionToken(token).execute();

    assertThat(read.item().as(Note.class).value()).isEqualTo(99);
    await().until(() -> notes.read("counter", KEY).execute().region().equals("europe"));
  }

  @Test
  void pagesThroughEveryPartitionOfAHierarchicalContainer() {
    ContainerSpec spec =
        ContainerSpec.of("wide", "/owner", "/value").withCapacity(Capacity.manual(12_000));
    Container wide = database.createContainer(spec).execute();
    List<Note> written =
        IntStream.range(0, 60).mapToObj(i -> new Note("n" + i, "o" + i % 20, i)).toList();
    written.stream()
        .map(note -> wide.create(note).executeAsync())
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(wide.sessionToken().split(",")).hasSize(2);
    assertThat(wide.items().pageSize(7).stream().map(item -> item.as(Note.class)))
        .containsExactlyInAnyOrderElementsOf(written);
    assertThat(wide.items().key(Key.of("o3")).stream().map(item -> item.as(Note.class).value()))
        .containsExactlyInAnyOrder(3, 23, 43);
    assertThat(wide.describe().execute().keyPaths()).containsExactly("/owner", "/value");
    wide.drop().execute();
  }

  @Test
  void aSessionOutlivesItsContainer() {
    Database scratch = client.createDatabaseIfAbsent("scratch").execute();
    ContainerSpec spec = ContainerSpec.of("again", "/owner").withKeyVersion(1);
    Container again = scratch.createContainer(spec).execute();
    again.create(new Note("old", 1)).execute();
    again.drop().execute();
    scratch.createContainerIfAbsent(spec).execute();
    scratch.createContainerIfAbsent(spec).execute();

    again.create(new Note("new", 1)).execute();

    assertThat(again.items().stream().map(item -> item.as(Note.class).id())).containsExactly("new");
    assertThat(scratch.containers().stream().map(ContainerInfo::keyVersion)).containsExactly(1);
    scratch.drop().execute();
    assertThat(client.databases().stream().map(DatabaseInfo::id)).containsExactly("app");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void createsApplyOnceAcrossAPlannedFailover() {
    Container busy = notes.inSession(new Session());
    CompletableFuture<?> failover = client.admin().failover("east").executeAsync();
    List<String> ids = new ArrayList<>();
    while (!failover.isDone()) {
      ids.add("moving-" + ids.size());
      busy.create(new Note(ids.get(ids.size() - 1), 0)).execute();
    }
    failover.join();

    assertThat(busy.upsert(new Note("after", 0)).execute().region()).isEqualTo("east");
    assertThat(busy.items().stream().map(item -> item.as(Note.class).id())).containsAll(ids);
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aLostWriteEndsItsSessionAndTurnsUpAsAConflict() {
    String cutOff = client.admin().status().execute().getWriteRegion();
    Container session = notes.inSession(new Session());
    session.upsert(new Note("kept", 1)).execute();
    client
        .admin()
        .fault(Fault.newBuilder().setKind(Fault.Kind.ISOLATE).setA(cutOff).build())
        .execute();
    session.create(new Note("lost", 7)).region(cutOff).execute();
    client.admin().failover("europe", true).execute();

    OrreryException failure = failure(session.read("lost", KEY));
    assertThat(failure).isInstanceOf(SessionLostException.class);
    ((SessionLostException) failure).acceptLoss();
    assertThat(failure(session.read("lost", KEY)).isNotFound()).isTrue();

    client.admin().heal().execute();
    Conflict conflict =
        await()
            .atMost(Duration.ofSeconds(30))
            .until(
                () ->
                    notes.conflicts().stream()
                        .filter(entry -> entry.content().as(Note.class).id().equals("lost"))
                        .toList(),
                found -> !found.isEmpty())
            .get(0);
    assertThat(notes.readConflict(conflict.id()).execute().content().as(Note.class))
        .isEqualTo(new Note("lost", 7));
    notes.deleteConflict(conflict.id()).execute();
    assertThat(failure(notes.readConflict(conflict.id())).isNotFound()).isTrue();
  }
}
