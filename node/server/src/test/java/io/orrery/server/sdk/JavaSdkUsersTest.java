package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.assertStatus;
import static io.orrery.server.sdk.JavaSdk.read;
import static io.orrery.server.sdk.JavaSdk.readStatus;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AzureKeyCredential;
import com.azure.cosmos.CosmosAsyncDatabase;
import com.azure.cosmos.CosmosAsyncUser;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.models.ContainerChildResourceType;
import com.azure.cosmos.models.CosmosPermissionProperties;
import com.azure.cosmos.models.CosmosPermissionRequestOptions;
import com.azure.cosmos.models.CosmosQueryRequestOptions;
import com.azure.cosmos.models.CosmosUserProperties;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PermissionMode;
import io.orrery.proto.api.KeySlot;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys, users, permissions and resource tokens through the official Java SDK. */
@Tag("extended")
class JavaSdkUsersTest {
  private static final CosmosPermissionRequestOptions OPTIONS =
      new CosmosPermissionRequestOptions();

  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosDatabase database;
  private static CosmosAsyncDatabase async;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    CosmosClient client = sdk.client(builder -> builder);
    CosmosContainer notes = JavaSdk.create(client, "notes", 2);
    List.of("a", "b").forEach(id -> notes.createItem(Note.of(id, 1)));
    database = client.getDatabase(JavaSdk.DATABASE);
    async = sdk.asyncDatabase(builder -> builder);
  }

  @AfterAll
  static void stop() {
    sdk.close();
    account.close();
  }

  @Test
  void managesUsersAndPermissions() {
    CosmosUserProperties ada = new CosmosUserProperties().setId("ada");
    assertThat(database.upsertUser(ada).getStatusCode()).isEqualTo(201);
    assertThat(database.upsertUser(ada).getStatusCode()).isEqualTo(200);
    assertStatus(409, () -> database.createUser(ada));
    database.getUser("ada").replace(database.getUser("ada").read().getProperties().setId("grace"));
    assertStatus(404, () -> database.getUser("ada").read());
    assertThat(database.readAllUsers()).map(CosmosUserProperties::getId).contains("grace");
    assertThat(database.queryUsers("SELECT * FROM u WHERE u.id = 'grace'")).hasSize(1);

    CosmosAsyncUser user = async.getUser("grace");
    user.createPermission(permission(PermissionMode.READ), OPTIONS).block();
    assertStatus(409, () -> user.createPermission(permission(PermissionMode.ALL), OPTIONS).block());
    assertStatus(
        400,
        () ->
            user.upsertPermission(permission(PermissionMode.ALL).setContainerName("none"), OPTIONS)
                .block());
    user.getPermission("p")
        .replace(
            user.getPermission("p")
                .read(OPTIONS)
                .block()
                .getProperties()
                .setPermissionMode(PermissionMode.ALL),
            OPTIONS)
        .block();
    assertThat(user.getPermission("p").read(OPTIONS).block().getProperties().getPermissionMode())
        .isEqualTo(PermissionMode.ALL);
    assertThat(user.queryPermissions("SELECT * FROM p").toIterable())
        .map(CosmosPermissionProperties::getContainerName)
        .containsExactly("notes");
    user.getPermission("p").delete(OPTIONS).block();
    assertThat(user.readAllPermissions().toIterable()).isEmpty();
    assertThat(user.delete().block().getStatusCode()).isEqualTo(204);
  }

  @Test
  void aContainersTokenWorksUntilItsPermissionChanges() {
    CosmosAsyncUser user = user("reader");
    CosmosContainer notes = withToken(user, permission(PermissionMode.READ));

    assertThat(read(notes, "a").getItem()).isEqualTo(Note.of("a", 1));
    assertThat(
            notes.queryItems(
                "SELECT VALUE c.id FROM c ORDER BY c.id",
                new CosmosQueryRequestOptions(),
                String.class))
        .containsExactly("a", "b");
    assertStatus(403, () -> notes.createItem(Note.of("c", 1)));
    user.upsertPermission(permission(PermissionMode.READ), OPTIONS).block();
    assertThat(readStatus(notes, "a")).isEqualTo(200);
    user.upsertPermission(permission(PermissionMode.ALL), OPTIONS).block();
    assertThat(readStatus(notes, "a")).isEqualTo(401);
  }

  @Test
  void aKeysTokenReachesOnlyThatKey() {
    CosmosContainer notes =
        withToken(
            user("tenant"),
            permission(PermissionMode.ALL).setResourcePartitionKey(new PartitionKey("a")));

    assertThat(notes.upsertItem(Note.of("a", 1)).getStatusCode()).isEqualTo(200);
    assertThat(
            notes.queryItems(
                "SELECT VALUE c.id FROM c",
                new CosmosQueryRequestOptions().setPartitionKey(new PartitionKey("a")),
                String.class))
        .containsExactly("a");
    assertThat(readStatus(notes, "b")).isEqualTo(403);
    assertStatus(
        403,
        () ->
            notes
                .queryItems("SELECT * FROM c", new CosmosQueryRequestOptions(), Note.class)
                .stream()
                .count());
  }

  @Test
  void anItemsTokenReachesOnlyThatItem() {
    CosmosContainer notes =
        withToken(
            user("guest"),
            permission(PermissionMode.READ)
                .setResourcePath(ContainerChildResourceType.ITEM, "a")
                .setResourcePartitionKey(new PartitionKey("a")));

    assertThat(readStatus(notes, "a")).isEqualTo(200);
    assertStatus(403, () -> notes.readItem("b", new PartitionKey("a"), Note.class));
  }

  @Test
  void aClientMovesFromOneKeyToAnother() {
    AzureKeyCredential key = new AzureKeyCredential(account.regenerate(KeySlot.PRIMARY_READONLY));
    CosmosContainer notes =
        JavaSdk.container(sdk.client(builder -> builder.credential(key)), "notes");
    assertThat(readStatus(notes, "a")).isEqualTo(200);
    assertStatus(403, () -> notes.upsertItem(Note.of("a", 1)));

    account.regenerate(KeySlot.PRIMARY_READONLY);
    assertThat(readStatus(notes, "a")).isEqualTo(401);
    key.update(account.regenerate(KeySlot.SECONDARY));
    assertThat(notes.upsertItem(Note.of("a", 1)).getStatusCode()).isEqualTo(200);
  }

  private static CosmosAsyncUser user(String id) {
    database.createUser(new CosmosUserProperties().setId(id));
    return async.getUser(id);
  }

  private static CosmosPermissionProperties permission(PermissionMode mode) {
    return new CosmosPermissionProperties()
        .setId("p")
        .setContainerName("notes")
        .setPermissionMode(mode);
  }

  private static CosmosContainer withToken(
      CosmosAsyncUser user, CosmosPermissionProperties wanted) {
    String token = user.createPermission(wanted, OPTIONS).block().getProperties().getToken();
    return JavaSdk.container(sdk.client(builder -> builder.resourceToken(token)), "notes");
  }
}
