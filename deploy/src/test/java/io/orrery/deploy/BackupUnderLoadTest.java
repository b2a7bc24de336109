package io.orrery.deploy;

import static io.orrery.deploy.BackupCommandTest.contents;
import static io.orrery.deploy.BackupCommandTest.policies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.orrery.client.BackupCalls;
import io.orrery.client.BulkWriter;
import io.orrery.client.Capacity;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Patch;
import io.orrery.client.Permission;
import io.orrery.client.Script;
import io.orrery.client.Session;
import io.orrery.proto.api.ConsistencyLevel;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Membership;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups of two regions that split and fail over meanwhile, restored into one region of three. */
@Tag("extended")
class BackupUnderLoadTest {
  private static final int BANKS = 20;
  private static final int ACCOUNTS = 20;
  private static final String PADDING = "x".repeat(20_000);

  @TempDir static Path folder;
  private static LocalCluster source;
  private static OrreryClient client;

  @BeforeAll
  static void start() throws IOException {
    source =
        LocalCluster.start(
            LocalOptions.in(folder.resolve("source"))
                .regions("west", "east")
                .nodes(1)
                .unthrottled()
                .freePorts());
    client = OrreryClient.builder(ClusterFile.read(source.folder())).build();
  }

  @AfterAll
  static void stop() {
    client.close();
    source.close();
  }

  private static CommandRun succeed(LocalCluster cluster, Object... words) {
    CommandRun run =
        CommandRun.of(
            Stream.concat(Stream.of(words), Stream.of("--data", cluster.folder()))
                .map(Object::toString)
                .toArray(String[]::new));
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run;
  }

  private static Container openAccounts(Database database) {
    Container accounts =
        database
            .createContainer(
                ContainerSpec.of("accounts", "/bank")
                    .withIndexingPolicy(
                        "{\"includedPaths\":[{\"path\":\"/balance/?\"}],\"excludedPaths\":[{\"path\":\"/*\"}]}"))
            .execute();
    try (BulkWriter bulk = accounts.bulkWriter().execute()) {
      for (int i = 0; i < BANKS * ACCOUNTS; i++) {
        bulk.add(
            accounts.create(
                Map.of("id", "a" + i / BANKS, "bank", i % BANKS, "balance", 0, "pad", PADDING)));
      }
    }
    return accounts;
  }

  /** Each bank's accounts always add up to nothing. */
  private static void transfer(Container accounts, Random random) {
    Key bank = Key.of(random.nextInt(BANKS));
    accounts
        .batch(bank)
        .add(
            accounts.patch(
                "a" + random.nextInt(ACCOUNTS), bank, Patch.create().increment("/balance", -1)))
        .add(
            accounts.patch(
                "a" + random.nextInt(ACCOUNTS), bank, Patch.create().increment("/balance", 1)))
        .execute();
  }

  private static String otherRegion() {
    return client.account().execute().getWriteRegion().equals("west") ? "east" : "west";
  }

  @Test
  void everyBackupHoldsWholeTransactionsAndTheLastHoldsEverything() throws Exception {
    Database database = client.createDatabase("bank", Capacity.autoscale(4000)).execute();
    Container accounts = openAccounts(database);
    List<Script> scripts =
        List.of(
            Script.procedure(
                "hello", "function () { getContext().getResponse().setBody('héllo'); }"),
            Script.postTrigger("audit", Script.Event.DELETE, "function () {}"),
            Script.function("twice", "function (n) { return 2 * n; }"));
    scripts.forEach(script -> accounts.scripts().create(script).execute());
    Permission teller = Permission.all("teller", "accounts").onKey(Key.of(3));
    database.user("ann").create().execute().grant(teller).execute();
    Path backups = folder.resolve("backups");

    CompletableFuture<Void> upheaval =
        CompletableFuture.runAsync(
            () -> {
              client.admin().split(accounts, "0").execute();
              client.admin().failover(otherRegion()).execute();
            },
            task -> new Thread(task).start());
    CompletableFuture<Integer> load =
        CompletableFuture.supplyAsync(
            () -> {
              Random random = new Random(1);
              int transfers = 0;
              for (; !upheaval.isDone(); transfers++) {
                transfer(accounts, random);
              }
              return transfers;
            },
            task -> new Thread(task).start());
    int taken = 0;
    while (!load.isDone()) {
      succeed(source, "backup", backups, "--full=" + (taken++ % 2 == 0));
    }
    upheaval.join();
    assertThat(load.join()).isPositive();
    succeed(source, "backup", backups);

    try (LocalCluster target =
            LocalCluster.start(
                LocalOptions.in(folder.resolve("target")).regions("asia").nodes(3).freePorts());
        OrreryClient other = OrreryClient.builder(ClusterFile.read(target.folder())).build()) {
      succeed(target, "restore", backups, "--database", "bank");
      Container restored = other.container("bank", "accounts");
      assertThat(other.database("bank").user("ann").permission("teller").execute().permission())
          .isEqualTo(teller);
      assertThat(policies(restored)).isEqualTo(policies(accounts));
      assertThat(other.database("bank").throughput().execute().capacity())
          .isEqualTo(Capacity.autoscale(4000));
      scripts.forEach(
          script ->
              assertThat(restored.scripts().read(script.kind(), script.id()).execute())
                  .isEqualTo(script));
      assertThat(contents(restored)).isEqualTo(contents(accounts));

      for (int number : new TreeSet<>(List.of(1, (taken + 1) / 2, taken))) {
        succeed(
            target,
            "restore",
            backups,
            "--backup",
            number,
            "--database",
            "bank",
            "--container",
            "accounts",
            "--as",
            "b" + number);
        assertThat(
                other
                    .container("bank", "b" + number)
                    .query("SELECT COUNT(1) AS n, SUM(c.balance) AS total FROM c GROUP BY c.bank")
                    .stream()
                    .map(Object::toString))
            .hasSize(BANKS)
            .containsOnly("{\"n\":" + ACCOUNTS + ",\"total\":0}");
      }

      restored.drop().execute();
      target.stopNode("asia-1");
      target.startNode("asia-1").join();
      succeed(target, "restore", "--database", "bank", "--container", "accounts");
      assertThat(contents(restored)).as("after it was deleted").isEqualTo(contents(accounts));
    }
    database.drop().execute();
  }

  @Test
  void nothingIsBuiltOnWritesThatAFailoverHasLost() throws IOException {
    Database database = client.createDatabase("lossy").execute();
    Container accounts = openAccounts(database);
    String successor = otherRegion();
    String writer = client.account().execute().getWriteRegion();
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .until(
            () ->
                accounts.items().region(successor).consistency(ConsistencyLevel.EVENTUAL).stream()
                        .count()
                    == BANKS * ACCOUNTS);
    List<String> shipped = contents(accounts);
    BackupCalls calls = client.admin().backups();
    Path backups = folder.resolve("lossy");

    // This export begins before the lost writes, but passes over an item because of them.
    ExportCursor cursor =
        calls.export(calls.plan(accounts, null).execute().getCursors(0)).execute().getNext(0);
    client
        .admin()
        .fault(Fault.newBuilder().setKind(Fault.Kind.CUT).setA(writer).setB(successor).build())
        .execute();
    for (int bank = 0; bank < BANKS; bank++) {
      accounts.inSession(new Session()).delete("a0", Key.of(bank)).execute();
    }
    ExportCursor misled = calls.export(cursor).execute().getNext(0);
    succeed(source, "backup", backups);
    client.admin().failover(successor, true).execute();
    client.admin().heal().execute();

    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(accounts.conflicts().stream()).hasSize(BANKS));
    assertThatThrownBy(() -> calls.export(misled).execute())
        .isInstanceOfSatisfying(
            OrreryException.class,
            e -> assertThat(e.subStatus()).isEqualTo(BackupCalls.POINT_LOST));
    assertThat(succeed(source, "backup", backups).err())
        .contains("read whole: A failover has lost writes");
    succeed(
        source,
        "restore",
        backups,
        "--database",
        "lossy",
        "--container",
        "accounts",
        "--as",
        "again");
    assertThat(contents(database.container("again"))).isEqualTo(shipped);
    database.drop().execute();
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () ->
                client.admin().status().execute().getRegionsList().stream()
                    .allMatch(region -> region.getMembership() == Membership.MEMBER));
  }
}
