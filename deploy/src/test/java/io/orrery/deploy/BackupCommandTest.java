package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import io.orrery.client.BackupCalls;
import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerInfo;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.Item;
import io.orrery.client.Key;
import io.orrery.client.OrreryException;
import io.orrery.client.Permission;
import io.orrery.client.User;
import io.orrery.control.ChecksummedFile;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.api.SavedItem;
import io.orrery.proto.api.SavedItems;
import io.orrery.proto.manifest.Manifest;
import io.orrery.replication.Quotas;
import io.orrery.replication.Tuning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Backups and restores on one node, at the weakest level and with a change log of 16 MB. */
class BackupCommandTest {
  @RegisterExtension
  static final OneNode NODE =
      new OneNode(
          options ->
              options
                  .consistency(ConsistencyLevel.EVENTUAL)
                  .tuning(
                      new Tuning(
                          Duration.ofHours(1),
                          16 << 20,
                          64 << 20,
                          Duration.ofMinutes(1),
                          128 << 20,
                          Quotas.DEFAULT))
                  .unthrottled());

  private static final String NO_INDEX = "{\"indexingMode\":\"none\",\"automatic\":false}";

  @TempDir Path backups;

  private static CommandRun run(String words, Object... more) {
    return CommandRun.of(
        Stream.of(
                Stream.of(words.split(" ")),
                Stream.of(more),
                Stream.of("--data", NODE.folder, "--json"))
            .flatMap(part -> part)
            .map(Object::toString)
            .toArray(String[]::new));
  }

  private static JsonNode succeed(String words, Object... more) throws IOException {
    CommandRun run = run(words, more);
    assertThat(run.exitCode()).as(run.err()).isZero();
    return new ObjectMapper().readTree(run.out());
  }

  private static String refusal(String words, Object... more) {
    CommandRun run = run(words, more);
    assertThat(run.exitCode()).as(run.out()).isNotZero();
    return run.err();
  }

  private static Container container(String id) {
    return NODE.client.container("app", id);
  }

  private static List<String> containerIds() {
    return NODE.client.database("app").containers().stream().map(ContainerInfo::id).toList();
  }

  /** Every item with its _ts, and without what a restore gives anew. */
  static List<String> contents(Container container) {
    return container.items().pageSize(-1).stream()
        .map(
            item -> ((ObjectNode) item.tree()).remove(List.of("_rid", "_self", "_etag")).toString())
        .sorted()
        .toList();
  }

  private static void churn(Container container, Random random, int operations, int padding) {
    BulkWriter bulk = container.bulkWriter().execute();
    for (int i = 0; i < operations; i++) {
      int number = random.nextInt(300);
      bulk.add(
          random.nextInt(4) == 0
              ? container.delete("i" + number, Key.of(number % 50))
              : container.upsert(
                  Map.of(
                      "id",
                      "i" + number,
                      "pk",
                      number % 50,
                      "v",
                      random.nextInt(),
                      "pad",
                      "é".repeat(padding / 2))));
    }
    bulk.flushAsync().exceptionally(deletedWhatWasAbsent -> null).join();
  }

  /** A time after every write so far, and before any later one. */
  private static Instant moment() {
    Instant now = Instant.now();
    await()
        .pollInterval(Duration.ofMillis(2))
        .until(() -> System.currentTimeMillis() > now.toEpochMilli());
    return now;
  }

  @AfterEach
  void dropContainers() {
    containerIds().forEach(id -> container(id).drop().execute());
  }

  @Test
  void restoresItemsPoliciesAndThroughputFromEachBackupOfAChain() throws IOException {
    Container source =
        NODE.create(
            ContainerSpec.of("chain", "/pk")
                .withKeyVersion(1)
                .withCapacity(Capacity.manual(12_000))
                .withDefaultTtl(Duration.ofDays(9))
                .withUniqueKey("/v")
                .withIndexingPolicy(
                    "{\"includedPaths\":[{\"path\":\"/*\"}],\"excludedPaths\":[{\"path\":\"/pad/?\"}]}"));
    Random random = new Random(1);
    churn(source, random, 400, 10);
    source
        .upsert(
            Map.of("id", "largest", "pk", "a", "v", "taken", "pad", "x".repeat((2 << 20) - 100)))
        .execute();
    List<String> first = contents(source);
    assertThat(succeed("backup", backups).path("items").asInt()).isEqualTo(first.size());
    churn(source, random, 100, 10);
    NODE.client.admin().split(source, "0").execute();
    churn(source, random, 100, 10);

    JsonNode second = succeed("backup", backups);
    assertThat(second.path("whole").asInt()).isZero();
    assertThat(second.path("bytes").asInt()).isBetween(1, 100_000);
    assertThat(succeed("backup", backups).path("bytes").asInt()).isZero();
    succeed("restore --database app --container chain --as latest", backups);
    succeed("restore --database app --container chain --as first --backup 1", backups);

    Container latest = container("latest");
    assertThat(contents(latest)).isEqualTo(contents(source)).isNotEqualTo(first);
    assertThat(contents(container("first"))).isEqualTo(first);
    assertThat(policies(latest)).isEqualTo(policies(source));
    assertThat(latest.throughput().execute().capacity()).isEqualTo(Capacity.manual(12_000));
    assertThat(
            latest.query("SELECT VALUE c.id FROM c WHERE c.v = 'taken'").stream()
                .map(Item::toString))
        .containsExactly("\"largest\"");
    assertThatThrownBy(
            () -> latest.create(Map.of("id", "other", "pk", "a", "v", "taken")).execute())
        .hasMessageContaining("Unique index");
  }

  static JsonNode policies(Container container) throws IOException {
    return new ObjectMapper()
        .readValue(container.describe().execute().definition(), ObjectNode.class)
        .remove(List.of("id", "_rid", "_self", "_etag", "_ts"));
  }

  @Test
  void anExportGivesEachItemOnceAsItWasThoughWritesAndASplitComeBetweenItsPages()
      throws IOException {
    Container source = NODE.create(ContainerSpec.of("moving", "/pk").withIndexingPolicy(NO_INDEX));
    Random random = new Random(2);
    churn(source, random, 400, 40_000);
    List<String> before =
        source.items().pageSize(-1).stream().map(item -> version(item.tree())).toList();
    BackupCalls calls = NODE.client.admin().backups();

    List<String> exported = new ArrayList<>();
    Deque<ExportCursor> open =
        new ArrayDeque<>(calls.plan(source, null).execute().getCursorsList());
    int pages = 0;
    while (!open.isEmpty()) {
      ExportPage page = calls.export(open.pop()).execute();
      open.addAll(page.getNextList());
      for (SavedItem item : SavedItems.parseFrom(page.getItems()).getItemsList()) {
        exported.add(version(new ObjectMapper().readTree(item.getBody().toByteArray())));
      }
      churn(source, random, 25, 10);
      if (++pages == 2) {
        NODE.client.admin().split(source, "0").execute();
      }
    }

    assertThat(pages).isGreaterThan(4);
    assertThat(exported).containsExactlyInAnyOrderElementsOf(before);
  }

  private static String version(JsonNode item) {
    return item.path("id").asText() + "=" + item.path("v");
  }

  @Test
  void refusesAnyDamageAndAnyOverwritingBeforeItWritesAnything() throws IOException {
    Container source = NODE.create(ContainerSpec.of("guarded", "/pk"));
    churn(source, new Random(3), 50, 10);
    succeed("backup", backups);
    churn(source, new Random(4), 50, 10);
    succeed("backup", backups);
    assertThat(refusal("restore", backups)).contains("app/guarded exists");
    assertThat(refusal("restore --database app --container guarded"))
        .contains("app/guarded exists");
    SavedItem intruder =
        SavedItem.newBuilder().setBody(ByteString.copyFromUtf8("{\"id\":\"i\"}")).build();
    assertThatThrownBy(
            () -> NODE.client.admin().backups().write(source, List.of(intruder)).execute())
        .hasMessageContaining("not being restored");
    List<String> expected = contents(source);
    source.drop().execute();

    for (String name : List.of("000001/1.items", "000002/1.items", "000002/manifest")) {
      Path file = backups.resolve(name);
      byte[] intact = Files.readAllBytes(file);
      byte[] flipped = intact.clone();
      flipped[intact.length / 2] ^= 1;
      for (byte[] damaged :
          List.of(flipped, Arrays.copyOf(intact, intact.length - 1), new byte[0])) {
        Files.write(file, damaged);
        assertThat(refusal("restore", backups)).contains("damaged", name);
      }
      Files.delete(file);
      assertThat(refusal("restore --check", backups)).contains("damaged", name);
      Files.write(file, intact);
    }
    assertThat(containerIds()).isEmpty();

    // What a restore that was killed has left does not stand in the way.
    NODE.client
        .admin()
        .backups()
        .begin(NODE.client.database("app"), ContainerSpec.of("restoring-1", "/pk"), "guarded")
        .execute();
    succeed("restore", backups);
    assertThat(containerIds()).containsExactly("guarded");
    assertThat(contents(source)).isEqualTo(expected);
  }

  @Test
  void restoresUsersAndPermissionsAndTakesNoneAwayFromTheOriginal() throws IOException {
    Database database = NODE.client.createDatabase("guests").execute();
    database.createContainer(ContainerSpec.of("c", "/pk")).execute();
    List<Permission> granted =
        List.of(
            Permission.read("look", "c").onKey(Key.of(7)),
            Permission.all("own", "c").onItem("a", Key.of("é")));
    User ann = database.user("ann").create().execute();
    database.user("idle").create().execute();
    granted.forEach(permission -> ann.grant(permission).execute());
    succeed("backup", backups);
    database.drop().execute();

    succeed("restore", backups);
    assertThat(database.users().stream().map(User::id)).containsExactly("ann", "idle");
    assertThat(ann.permissions().stream().map(Permission.Issued::permission)).isEqualTo(granted);

    succeed("restore --database guests --container c --as d");
    assertThat(ann.permissions().stream().map(Permission.Issued::permission))
        .containsExactly(
            granted.get(0),
            granted.get(1),
            Permission.read("look-d", "d").onKey(Key.of(7)),
            Permission.all("own-d", "d").onItem("a", Key.of("é")));
    database.drop().execute();
  }

  @Test
  void leavesAloneFoldersThatAreNotItsOwn() throws IOException {
    Path other = Files.createDirectory(backups.resolve("other"));
    Files.writeString(other.resolve("notes.txt"), "mine");
    assertThat(refusal("backup", other)).contains("something other than backups");
    assertThat(refusal("restore", other)).contains("has no backup");

    Path own = backups.resolve("own");
    succeed("backup", own);
    Path file = own.resolve("000001/manifest");
    Manifest manifest = Manifest.parseFrom(ChecksummedFile.read(file).orElseThrow());
    ChecksummedFile.write(file, manifest.toBuilder().setAccountId("another").build().toByteArray());
    assertThat(refusal("backup", own)).contains("another cluster");
    ChecksummedFile.write(file, manifest.toBuilder().setFormat(2).build().toByteArray());
    assertThat(refusal("restore", own)).contains("newer Orrery");
  }

  @Test
  void startsAfreshOnceTheChangeLogHasMovedOnAndKeepsOnlyWhatIsNeeded() throws IOException {
    Container busy = NODE.create(ContainerSpec.of("busy", "/pk").withIndexingPolicy(NO_INDEX));
    Container quiet = NODE.create(ContainerSpec.of("quiet", "/pk"));
    quiet.upsert(Map.of("id", "a", "pk", 1)).execute();
    busy.upsert(Map.of("id", "a", "pk", 1)).execute();
    succeed("backup", backups);
    Instant early = moment();
    String position = busy.changes().allVersionsAndDeletes().firstPage().execute().continuation();
    for (int i = 0; i < 10; i++) {
      busy.upsert(Map.of("id", "a", "pk", 1, "v", i, "pad", "x".repeat(1 << 20))).execute();
    }
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(
                        () -> busy.changes().allVersionsAndDeletes().page(position).execute())
                    .isInstanceOf(OrreryException.class));

    assertThat(refusal("restore --database app --container busy --as old --at", early))
        .contains("reaches back only to");
    assertThat(containerIds()).containsExactly("busy", "quiet");
    assertThat(succeed("backup --keep 1", backups).path("whole").asInt()).isOne();

    assertThat(backups.resolve("000001").toFile().list())
        .as("only the quiet one's file")
        .containsExactly("2.items");
    succeed("restore --database app --container busy --as again", backups);
    assertThat(contents(container("again"))).isEqualTo(contents(busy));
  }

  @Test
  void restoresAnyMomentOfAContainerThatWasSplitDeletedAndCreatedAgain() throws IOException {
    Instant tooEarly = moment();
    Database database = NODE.client.createDatabase("past").execute();
    Container source = database.createContainer(ContainerSpec.of("c", "/pk")).execute();
    Random random = new Random(5);
    churn(source, random, 200, 10);
    Instant then = moment();
    List<String> early = contents(source);
    churn(source, random, 200, 10);
    NODE.client.admin().split(source, "0").execute();
    churn(source, random, 200, 10);
    List<String> last = contents(source);
    String restore = "restore --database past --container c --as ";

    succeed(restore + "live --at", then);
    assertThat(contents(database.container("live"))).isEqualTo(early).isNotEqualTo(last);
    assertThat(refusal(restore + "x --at", Instant.now().plusSeconds(600))).contains("in the past");
    assertThat(refusal(restore + "x --at yesterday")).contains("--at needs");

    database.drop().execute();
    succeed(restore + "last");
    assertThat(refusal(restore + "x --at", moment().plusSeconds(1))).contains("was deleted at");
    database.createContainer(ContainerSpec.of("c", "/other")).execute();
    succeed(restore + "early --at", then);

    assertThat(contents(database.container("last"))).isEqualTo(last);
    assertThat(contents(database.container("early"))).isEqualTo(early);
    assertThat(refusal(restore + "x --at", tooEarly)).contains("There was no container past/c");
    database.drop().execute();
  }

  @Test
  void restoredItemsExpireByTheirOwnTimestampsWhateverTheirOrder() {
    BackupCalls calls = NODE.client.admin().backups();
    Container begun =
        calls
            .begin(NODE.client.database("app"), ContainerSpec.of("begun", "/pk"), "aged")
            .execute();
    long now = Instant.now().getEpochSecond();
    List<SavedItem> items =
        IntStream.range(0, 10)
            .mapToObj(
                i ->
                    SavedItem.newBuilder()
                        .setBody(ByteString.copyFromUtf8("{\"id\":\"" + i + "\",\"pk\":1}"))
                        .setTimestamp(now - (i % 2) * 7200L)
                        .build())
            .toList();
    assertThat(calls.write(begun, items).execute()).isEqualTo(10);
    calls.finish(begun).execute();
    Container aged = container("aged");
    String position = aged.changes().allVersionsAndDeletes().firstPage().execute().continuation();

    aged.redefine(ContainerSpec.of("aged", "/pk").withDefaultTtl(Duration.ofHours(1))).execute();

    assertThat(aged.query("SELECT VALUE COUNT(1) FROM c").stream().map(Item::toString))
        .containsExactly("5");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        aged.changes().allVersionsAndDeletes().page(position).execute().changes())
                    .hasSize(5));
  }
}
