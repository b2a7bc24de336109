package io.orrery.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.Operation;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Permission;
import io.orrery.client.User;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.AuditEntry;
import io.orrery.proto.api.KeySlot;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys, users and resource tokens through Orrery's client, whose one stream outlives them. */
class ClientAccessTest {
  @RegisterExtension static final OneNode NODE = new OneNode(options -> options);

  @Test
  void anOpenStreamStopsWhenItsTokenExpiresAndGoesOnWithAFreshOne() throws IOException {
    NODE.create(ContainerSpec.of("brief", "/id"));
    User user = user("brief");
    Permission all = Permission.all("p", "brief");
    try (OrreryClient holder = holderOf(user.grant(all).execute())) {
      Operation<?> write = holder.container("app", "brief").upsert(Map.of("id", "a"));
      write.execute();
      holder
          .credentials()
          .useResourceToken(
              user.withTokenLifetime(Duration.ofSeconds(2)).permission("p").execute().token());
      write.execute();

      await().untilAsserted(() -> assertRefused(write, 403, "expired"));
      holder.credentials().useResourceToken(user.grant(all).execute().token());
      write.execute();
      user.revoke("p").execute();
      assertRefused(write, 401, "changed or deleted");
    }
  }

  @Test
  void aTokenForAPrefixReachesEveryKeyBeneathIt() throws IOException {
    NODE.create(ContainerSpec.of("tenants", "/tenant", "/id"))
        .upsert(Map.of("tenant", "other", "id", "x"))
        .execute();
    Permission wanted = Permission.all("p", "tenants").onKey(Key.of(7));
    Permission.Issued issued = user("tenant").grant(wanted).execute();
    assertThat(issued.permission()).isEqualTo(wanted);
    assertThat(issued.toString()).doesNotContain(issued.token());
    try (OrreryClient holder = holderOf(issued)) {
      Container tenants = holder.container("app", "tenants");
      tenants.upsert(Map.of("tenant", 7, "id", "a")).execute();
      tenants.upsert(Map.of("tenant", 7, "id", "b")).execute();

      assertThat(tenants.query("SELECT * FROM c").key(Key.of(7)).stream()).hasSize(2);
      assertThat(tenants.changes().key(Key.of(7)).firstPage().execute().changes()).hasSize(2);
      assertRefused(
          tenants.upsert(Map.of("tenant", "other", "id", "x")), 403, "user tenant, permission p");
      assertRefused(tenants.read("x", Key.of("other", "x")), 403, "outside");
    }
  }

  @Test
  void aPermissionGoesWithItsContainerAndAUserWithItsDatabase() throws IOException {
    ContainerSpec spec = ContainerSpec.of("c", "/id");
    var database = NODE.client.createDatabase("doomed").execute();
    database.createContainer(spec).execute();
    User user = database.user("u").create().execute();
    try (OrreryClient holder = holderOf(user.grant(Permission.read("p", "c")).execute())) {
      database.container("c").drop().execute();
      database.createContainer(spec).execute();

      assertRefused(holder.container("doomed", "c").describe(), 401, "changed or deleted");
      assertThat(user.permissions().stream()).isEmpty();
    }
    assertThat(database.users().stream()).map(User::id).containsExactly("u");
    database.drop().execute();
    assertThat(NODE.client.createDatabase("doomed").execute().users().stream()).isEmpty();
  }

  @Test
  void aPermissionThatCannotBeHeldToIsRefused() {
    NODE.create(ContainerSpec.of("old", "/k").withKeyVersion(1));
    User user = user("picky");
    Permission read = Permission.read("p", "old");

    assertRefused(user.grant(read.onKey(Key.of("k".repeat(100)))), 400, "version 1");
    assertRefused(user.grant(read.onKey(Key.of("a", "b"))), 400, "has 2 values");
    assertRefused(
        user.grant(new Permission("p", false, "old", null, "x")), 400, "whole partition key");
    assertRefused(user.grant(Permission.read("p", "none")), 400, "user's own database");
    assertRefused(user.withTokenLifetime(Duration.ofDays(2)).grant(read), 400, "86400 seconds");
    assertThat(user.permissions().stream()).isEmpty();
  }

  @Test
  void aKeyIsRotatedUnderLoadWithoutOneFailure() throws IOException {
    NODE.create(ContainerSpec.of("busy", "/id"));
    String first = regenerate(KeySlot.SECONDARY);
    try (OrreryClient moving = connect().key(first).build();
        OrreryClient staying = connect().key(first).build()) {
      staying.account().execute();
      List<CompletableFuture<?>> writes = new ArrayList<>();
      for (int i = 0; i < 300; i++) {
        writes.add(moving.container("app", "busy").create(Map.of("id", "i" + i)).executeAsync());
        if (i == 100) {
          writes.get(0).join();
          moving.credentials().useKey(ClusterFile.read(NODE.folder).key());
          moving.account().execute();
        } else if (i == 200) {
          regenerate(KeySlot.SECONDARY);
        }
      }

      writes.forEach(CompletableFuture::join);
      assertRefused(staying.account(), 401, "key has been revoked");
    }
  }

  @Test
  void aKeyMustBeLongAndNew() throws IOException {
    assertRefused(NODE.client.admin().setKey(KeySlot.SECONDARY, "c2hvcnQ="), 400, "32 to 64 bytes");
    assertRefused(
        NODE.client.admin().setKey(KeySlot.PRIMARY_READONLY, ClusterFile.read(NODE.folder).key()),
        409,
        "already the primary");
  }

  @Test
  void theAuditLogTellsWhoChangedWhatAndWhoWasRefused() throws IOException {
    Instant since = Instant.now();
    NODE.create(ContainerSpec.of("watched", "/id")).upsert(Map.of("id", "a")).execute();
    Permission.Issued issued = user("watcher").grant(Permission.read("p", "watched")).execute();
    String key = regenerate(KeySlot.PRIMARY_READONLY);
    try (OrreryClient holder = holderOf(issued)) {
      assertRefused(holder.admin().heal(), 403, "outside");
    }

    List<AuditEntry> entries = NODE.client.admin().audit(since, 100).execute().getEntriesList();
    assertThat(entries)
        .map(
            e ->
                "%s %s|%s|%s"
                    .formatted(
                        e.getStatus(),
                        e.getAction(),
                        e.getSubject(),
                        e.getPrincipal().replaceFirst("key \\w+", "key")))
        .endsWith(
            "201 create container|app: watched|primary key",
            "201 create user|app/watcher: watcher|primary key",
            "201 upsert permission|app/watcher: p Read dbs/app/colls/watched|primary key",
            "200 regenerate key|primary-readonly|primary key",
            "403 fault|heal|user watcher, permission p");
    assertThat(NODE.folder.resolve("nodes/west-1/audit.jsonl"))
        .content()
        .contains("watcher")
        .doesNotContain(key, issued.token());
  }

  private static void assertRefused(Operation<?> operation, int status, String reason) {
    assertThatThrownBy(operation::execute)
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(
            OrreryException.class, e -> assertThat(e.status()).isEqualTo(status));
  }

  private static String regenerate(KeySlot slot) {
    String key = KeySignature.newKey();
    assertThat(NODE.client.admin().setKey(slot, key).execute().getUnconfirmedNodesList()).isEmpty();
    return key;
  }

  private static User user(String id) {
    return NODE.client.database("app").user(id).create().execute();
  }

  private static OrreryClient holderOf(Permission.Issued issued) throws IOException {
    return connect().resourceToken(issued.token()).build();
  }

  private static OrreryClient.Builder connect() throws IOException {
    return OrreryClient.builder(ClusterFile.read(NODE.folder));
  }
}
