package io.orrery.server.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosAsyncContainer;
import com.azure.cosmos.CosmosAsyncDatabase;
import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import com.azure.cosmos.CosmosContainer;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.CosmosContainerProperties;
import com.azure.cosmos.models.CosmosItemResponse;
import com.azure.cosmos.models.PartitionKey;
import com.azure.cosmos.models.ThroughputProperties;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Makes clients of the official Java SDK for one account, and closes them. */
final class JavaSdk implements AutoCloseable {
  static final String DATABASE = "java";

  private static final String TRUST_STORE = "javax.net.ssl.trustStore";
  private static final String TRUST_STORE_PASSWORD = "javax.net.ssl.trustStorePassword";

  /** Set while {@link JavaSdkGatewayTest} runs the suites again. */
  static boolean gatewayMode;

  private final TestAccount account;
  private final List<Runnable> closers = new ArrayList<>();

  /** The SDK takes certificates from the JVM's trust store alone, so this sets it. */
  JavaSdk(TestAccount account) throws IOException, GeneralSecurityException {
    this.account = account;
    Path file = account.caCertificate().resolveSibling("trust.p12");
    try (OutputStream out = Files.newOutputStream(file)) {
      account.trustStore().store(out, "changeit".toCharArray());
    }
    System.setProperty(TRUST_STORE, file.toString());
    System.setProperty(TRUST_STORE_PASSWORD, "changeit");
  }

  CosmosClient client(UnaryOperator<CosmosClientBuilder> options) {
    CosmosClient client = options.apply(builder()).buildClient();
    closers.add(client::close);
    return client;
  }

  /** Only the asynchronous client has the conflicts feed. */
  CosmosAsyncContainer asyncContainer(String id) {
    return asyncContainer(id, builder -> builder);
  }

  CosmosAsyncContainer asyncContainer(String id, UnaryOperator<CosmosClientBuilder> options) {
    return asyncDatabase(options).getContainer(id);
  }

  /** Only the asynchronous client has permissions. */
  CosmosAsyncDatabase asyncDatabase(UnaryOperator<CosmosClientBuilder> options) {
    CosmosAsyncClient client = options.apply(builder()).buildAsyncClient();
    closers.add(client::close);
    return client.getDatabase(DATABASE);
  }

  private CosmosClientBuilder builder() {
    CosmosClientBuilder defaults =
        new CosmosClientBuilder().endpoint(account.endpoint()).key(account.key());
    return gatewayMode ? defaults.gatewayMode() : defaults;
  }

  /** The header that names the region that answered. */
  static String regionHeader() {
    return gatewayMode ? "x-orrery-region" : "x-ms-database-account-id";
  }

  /** Creates a container whose partition key is /id. */
  static CosmosContainer create(CosmosClient client, String id, int partitions) {
    return create(client, new CosmosContainerProperties(id, "/id"), partitions);
  }

  static CosmosContainer create(
      CosmosClient client, CosmosContainerProperties definition, int partitions) {
    client.createDatabaseIfNotExists(DATABASE);
    client
        .getDatabase(DATABASE)
        .createContainer(
            definition, ThroughputProperties.createManualThroughput(6_000 * partitions));
    return container(client, definition.getId());
  }

  static CosmosContainer container(CosmosClient client, String id) {
    return client.getDatabase(DATABASE).getContainer(id);
  }

  static CosmosItemResponse<Note> read(CosmosContainer container, String id) {
    return container.readItem(id, new PartitionKey(id), Note.class);
  }

  static int readStatus(CosmosContainer container, String id) {
    return status(() -> read(container, id).getStatusCode());
  }

  /** The status of a call, whether the SDK returns it or throws it. */
  static int status(IntSupplier call) {
    try {
      return call.getAsInt();
    } catch (CosmosException e) {
      return e.getStatusCode();
    }
  }

  static void assertStatus(int status, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            CosmosException.class,
            e -> assertThat(e.getStatusCode()).as(e.getShortMessage()).isEqualTo(status));
  }

  /** One logical partition's items in order of id, each as its id and /n, such as "a=1". */
  static List<String> itemsOf(CosmosContainer container, String key) {
    return container.readAllItems(new PartitionKey(key), JsonNode.class).stream()
        .map(FeedReader::describe)
        .sorted()
        .toList();
  }

  /** Makes the numbered calls at the same moment, and returns their results in order. */
  static <T> List<T> together(int count, IntFunction<T> call) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    CyclicBarrier start = new CyclicBarrier(count);
    try {
      List<Future<T>> calls = new ArrayList<>();
      for (int n = 0; n < count; n++) {
        int number = n;
        calls.add(
            threads.submit(
                () -> {
                  start.await();
                  return call.apply(number);
                }));
      }
      List<T> results = new ArrayList<>();
      for (Future<T> pending : calls) {
        results.add(pending.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
    System.clearProperty(TRUST_STORE);
    System.clearProperty(TRUST_STORE_PASSWORD);
  }
}
