package io.orrery.server.sdk;

import static io.orrery.server.sdk.JavaSdk.assertStatus;
import static io.orrery.server.sdk.JavaSdk.create;
import static io.orrery.server.sdk.JavaSdk.read;
import static io.orrery.server.sdk.JavaSdk.readStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosDatabase;
import com.azure.cosmos.implementation.routing.PartitionKeyInternalHelper;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosDatabaseProperties;
import com.azure.cosmos.models.CosmosItemRequestOptions;
import com.azure.cosmos.models.CosmosItemResponse;
import com.azure.cosmos.models.ExcludedPath;
import com.azure.cosmos.models.ModelBridgeInternal;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.PartitionKeyBuilder;
import com.azure.cosmos.models.PartitionKeyDefinition;
import com.azure.cosmos.models.PartitionKeyDefinitionVersion;
import com.azure.cosmos.models.PartitionKind;
import com.azure.cosmos.models.ThroughputProperties;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.KeyScheme;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The official Java SDK, in gateway mode, against one node. */
class JavaSdkTest {
  private static TestAccount account;
  private static JavaSdk sdk;
  private static CosmosClient client;
  private static CosmosContainer notes;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    account = TestAccount.oneNode(folder);
    sdk = new JavaSdk(account);
    client = sdk.client(builder -> builder.contentResponseOnWriteEnabled(true));
    notes = create(client, "notes", 1);
  }

  @AfterAll
  static void stop() throws Exception {
    sdk.close();
    account.close();
  }

  @Test
  void managesDatabasesAndContainers() {
    String id = "Zoë's 100% +db";
    assertThat(client.createDatabase(id).getStatusCode()).isEqualTo(201);
    assertStatus(409, () -> client.createDatabase(id));
    assertThat(client.readAllDatabases()).map(CosmosDatabaseProperties::getId).contains(id);

    CosmosDatabase database = client.getDatabase(id);
    database.createContainer("a é", "/k", ThroughputProperties.createAutoscaledThroughput(20_000));
    CosmosContainer container = database.getContainer("a é");
    assertThat(container.getFeedRanges()).hasSize(2);
    assertThat(container.createItem(new Note("x", "y", 1)).getStatusCode()).isEqualTo(201);
    CosmosContainerProperties definition = container.read().getProperties();
    definition.getIndexingPolicy().setExcludedPaths(List.of(new ExcludedPath("/big/*")));
    container.replace(definition);
    assertThat(database.readAllContainers())
        .flatMap(listed -> listed.getIndexingPolicy().getExcludedPaths())
        .map(ExcludedPath::getPath)
        .containsExactly("/big/*");

    database.delete();
    assertStatus(404, container::read);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "a b+c%20;é🌋"})
  void createsReadsReplacesUpsertsAndDeletesItems(String id) {
    PartitionKey key = new PartitionKey(id);
    CosmosItemResponse<Note> created = notes.createItem(Note.of(id, 1));
    assertThat(created.getItem()).isEqualTo(read(notes, id).getItem()).isEqualTo(Note.of(id, 1));
    assertThat(created.getRequestCharge()).isPositive();
    assertStatus(409, () -> notes.createItem(Note.of(id, 2)));

    CosmosItemRequestOptions minimal =
        new CosmosItemRequestOptions().setContentResponseOnWriteEnabled(false);
    assertThat(notes.replaceItem(Note.of(id, 2), id, key, minimal).getItem()).isNull();
    assertThat(read(notes, id).getItem().n()).isEqualTo(2);
    assertThat(notes.upsertItem(Note.of(id, 3)).getStatusCode()).isEqualTo(200);
    assertThat(read(notes, id).getItem().n()).isEqualTo(3);

    assertThat(notes.deleteItem(id, key, minimal).getStatusCode()).isEqualTo(204);
    assertThat(readStatus(notes, id)).isEqualTo(404);
    assertStatus(404, () -> notes.replaceItem(Note.of(id, 4), id, key, minimal));
    assertThat(notes.upsertItem(Note.of(id, 5)).getStatusCode()).isEqualTo(201);
  }

  @Test
  void etagsGuardReadsAndWrites() {
    PartitionKey key = new PartitionKey("e");
    String etag = notes.createItem(Note.of("e", 1)).getETag();
    CosmosItemRequestOptions ifChanged = new CosmosItemRequestOptions().setIfNoneMatchETag(etag);
    CosmosItemRequestOptions ifSame = new CosmosItemRequestOptions().setIfMatchETag(etag);
    assertThat(notes.readItem("e", key, ifChanged, Note.class).getStatusCode()).isEqualTo(304);
    assertThat(notes.replaceItem(Note.of("e", 2), "e", key, ifSame).getETag()).isNotEqualTo(etag);
    assertStatus(412, () -> notes.replaceItem(Note.of("e", 3), "e", key, ifSame));
    assertStatus(412, () -> notes.upsertItem(Note.of("e", 3), key, ifSame));
    assertStatus(412, () -> notes.deleteItem("e", key, ifSame));
    assertThat(notes.readItem("e", key, ifChanged, Note.class).getItem().n()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"HASH_V1", "HASH_V2", "MULTI_HASH"})
  void everyKeyIsInThePartitionThatTheSdkExpects(KeyScheme scheme) {
    boolean hierarchical = scheme == KeyScheme.MULTI_HASH;
    PartitionKeyDefinition definition =
        new PartitionKeyDefinition()
            .setPaths(hierarchical ? List.of("/k", "/id") : List.of("/k"))
            .setKind(hierarchical ? PartitionKind.MULTI_HASH : PartitionKind.HASH)
            .setVersion(
                scheme == KeyScheme.HASH_V1
                    ? PartitionKeyDefinitionVersion.V1
                    : PartitionKeyDefinitionVersion.V2);
    CosmosContainer container =
        create(client, new CosmosContainerProperties(scheme.name(), definition), 3);
    assertThat(container.getFeedRanges()).hasSize(3);

    Set<String> used = new HashSet<>();
    for (int i = 0; i < 24; i++) {
      String text = i + "富士山".repeat(i * 2);
      PartitionKey key =
          hierarchical
              ? new PartitionKeyBuilder().add(text).add("same").build()
              : new PartitionKey(text);
      container.createItem(new Note("same", text, i));
      CosmosItemResponse<Note> found = container.readItem("same", key, Note.class);
      assertThat(found.getItem().n()).isEqualTo(i);

      String hashedBySdk =
          PartitionKeyInternalHelper.getEffectivePartitionKeyString(
              ModelBridgeInternal.getPartitionKeyInternal(key), definition);
      int expected =
          -Collections.binarySearch(EffectiveKeys.boundaries(scheme, 3), hashedBySdk) - 2;
      String range = found.getResponseHeaders().get("x-ms-documentdb-partitionkeyrangeid");
      assertThat(range).isEqualTo(Integer.toString(expected));
      used.add(range);
    }
    assertThat(used).hasSize(3);
  }

  @Test
  void keysOfEveryTypeAreDistinct() {
    CosmosContainer container = create(client, new CosmosContainerProperties("types", "/k"), 1);
    container.createItem(Map.of("id", "a", "n", 0));
    container.createItem(new Note("a", null, 1));
    container.createItem(new Note("a", true, 2));
    container.createItem(new Note("a", 5, 3));
    container.createItem(new Note("a", "5", 4));
    assertThat(
            List.of(
                PartitionKey.NONE,
                new PartitionKey(null),
                new PartitionKey(true),
                new PartitionKey(5.0),
                new PartitionKey("5")))
        .map(key -> container.readItem("a", key, Note.class).getItem().n())
        .containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void followsAContainerThatAnotherClientRecreates() {
    CosmosContainer original = create(client, "recreated", 1);
    CosmosContainer stale = JavaSdk.container(sdk.client(builder -> builder), "recreated");
    for (int i = 0; i < 10; i++) {
      stale.createItem(Note.of("old" + i, i));
    }
    original.delete();
    create(client, "recreated", 2).createItem(Note.of("new", 1));
    assertThat(readStatus(stale, "new")).isEqualTo(200);
    assertThat(readStatus(stale, "old0")).isEqualTo(404);
    assertThat(stale.createItem(Note.of("old1", 1)).getStatusCode()).isEqualTo(201);
  }

  @Test
  void usesTheModeThatTheSuiteIsRunIn() {
    String diagnostics = notes.upsertItem(Note.of("mode", 1)).getDiagnostics().toString();

    assertThat(diagnostics.contains("rntbd://localhost:")).isEqualTo(!JavaSdk.gatewayMode);
  }

  @Test
  void whatIsNotSupportedIsRefusedByName() {
    assertUnsupported(
        "client encryption keys",
        () -> client.getDatabase(JavaSdk.DATABASE).readAllClientEncryptionKeys().stream().count());
    assertThat(readStatus(notes, "a")).isEqualTo(404);
  }

  private static void assertUnsupported(String feature, ThrowingCallable call) {
    assertThatThrownBy(call).hasMessageContaining("Orrery does not support " + feature);
  }
}
