package io.orrery.deploy.shipped;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Permission;
import io.orrery.deploy.Orrery;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.KeySlot;
import io.orrery.server.Ports;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Floods a node of its own, on loopback, that has a 256 MB heap and exits if that runs out. */
@Tag("extended")
class FloodTest {
  private static final int MB = 1 << 20;
  private static final int SENDERS = 24;
  private static final String DOCS = "/dbs/d/colls/c/docs";

  private final Set<Socket> held = ConcurrentHashMap.newKeySet();
  private final ExecutorService senders = Executors.newFixedThreadPool(SENDERS);
  private int port;
  private ClusterFile cluster;
  private String token;

  @AfterEach
  void hangUp() throws IOException {
    senders.shutdownNow();
    release();
  }

  @Test
  void aNodeGoesOnServingAndLogsNoSecret(@TempDir Path folder) throws Exception {
    port = Ports.freeBlock(100);
    try (Program node =
        Program.start(
            folder,
            Path.of(System.getProperty("java.home"), "bin", "java"),
            "-Xmx256m",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:TieredStopAtLevel=1",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=debug",
            "-Dorg.slf4j.simpleLogger.log.io.orrery=debug",
            "-cp",
            System.getProperty("java.class.path"),
            Orrery.class.getName(),
            "up",
            "--regions=west",
            "--nodes=1",
            "--no-throttle",
            "--insecure-http",
            "--port=" + port)) {
      node.awaitOutput("Ready");
      cluster = ClusterFile.read(folder.resolve("orrery-data"));
      String secondary = KeySignature.newKey();
      try (OrreryClient client = OrreryClient.builder(cluster).build()) {
        Container items =
            client
                .createDatabase("d")
                .execute()
                .createContainer(ContainerSpec.of("c", "/id"))
                .execute();
        items.upsert(Map.of("id", "big", "x", "x".repeat(2 * MB - 100))).execute();
        client.admin().setKey(KeySlot.SECONDARY, secondary).execute();
        token =
            client
                .database("d")
                .user("u")
                .create()
                .execute()
                .grant(Permission.all("p", "c"))
                .execute()
                .token();

        oversized(items);
        deeplyNested(items);
        wide(items);
        slow();
        release();
        await().ignoreException(OrreryException.class).untilAsserted(this::assertServes);
        assertThat(items.upsert(Map.of("id", "big", "x", "y".repeat(MB))).execute().status())
            .isEqualTo(200);
      } catch (ExecutionException e) {
        throw new AssertionError("A request got no answer. The node said: " + node.out(), e);
      }
      assertThat(node.out() + node.err())
          .doesNotContain(
              cluster.key(), secondary, token.substring(token.lastIndexOf('.')), "sig%3D")
          .doesNotContain("OutOf", "StackOverflow", " ERROR ");
    }
  }

  private void oversized(Container items) throws Exception {
    String body = "x".repeat(3 * MB);
    assertThat(flood(100, () -> status(withBody(post(""), body)))).containsOnly(413);
    assertThat(
            flood(
                100,
                () ->
                    status(
                        head("POST", DOCS)
                            + "transfer-encoding: chunked\r\n\r\n300000\r\n"
                            + body
                            + "\r\n0\r\n\r\n")))
        .isSubsetOf(413, 429);
    assertThat(flood(300, () -> status("GET / HTTP/1.1\r\n" + "a:\r\n".repeat(250) + "\r\n")))
        .containsOnly(431);
    assertThat(flood(100, () -> status(items.upsert(body).executeAsync()))).containsOnly(413);
    assertServes();
  }

  private void deeplyNested(Container items) throws Exception {
    String item = "{\"id\":\"a\",\"x\":" + "[".repeat(MB);
    String query = "SELECT " + "(".repeat(200_000);
    String sql = "content-type: application/sql\r\nx-ms-documentdb-isquery: true\r\n";
    assertThat(flood(200, () -> status(withBody(post(""), item))))
        .contains(400)
        .isSubsetOf(400, 429);
    assertThat(flood(200, () -> status(withBody(post(sql), query)))).containsOnly(400);
    assertThat(flood(100, () -> status(items.upsert(item).executeAsync()))).containsOnly(400);
    assertServes();
  }

  /** Within the limit on bytes, but many times larger once parsed. */
  private void wide(Container items) throws Exception {
    String objects = "[" + "{},".repeat(MB * 2 / 3 - 100) + "{}]";
    String key = "x-ms-documentdb-partitionkey: [\"wide\"]\r\n";
    String patch = head("PATCH", DOCS + "/wide") + key + "content-length: ";
    String set = "[{\"op\":\"set\",\"path\":\"/y\",\"value\":%s}]";
    String query = post(key + "x-ms-documentdb-isquery: true\r\n");
    String parameters =
        "{\"query\":\"SELECT VALUE 1\",\"parameters\":[{\"name\":\"@p\",\"value\":%s}]}";
    AtomicInteger unique = new AtomicInteger();

    assertThat(send(patch, set.formatted(objects))).contains(400).isSubsetOf(400, 429);
    assertThat(send(query, parameters.formatted(objects))).contains(400).isSubsetOf(400, 429);
    assertThat(send(post("x-ms-cosmos-is-batch-request: true\r\n"), objects))
        .contains(400)
        .isSubsetOf(400, 429);
    assertThat(send(post(""), "{\"id\":\"wide\",\"x\":" + objects + "}"))
        .contains(201)
        .isSubsetOf(201, 409, 429);
    assertThat(flood(3, () -> status(withBody(patch, set.formatted("1"))))).containsOnly(200);
    assertThat(
            flood(
                8,
                () ->
                    status(
                        items
                            .query(
                                "SELECT VALUE ["
                                    + "1,".repeat(49_000)
                                    + unique.incrementAndGet()
                                    + "]")
                            .firstPage()
                            .executeAsync())))
        .containsOnly(200);
    assertThat(
            flood(
                8,
                () ->
                    status(
                        items
                            .query("SELECT VALUE 1")
                            .with("@p", Collections.nCopies(MB / 2, Map.of()))
                            .firstPage()
                            .executeAsync())))
        .containsOnly(400);
    assertServes();
  }

  private Set<Integer> send(String head, String body) throws Exception {
    return flood(SENDERS, () -> status(withBody(head, body)));
  }

  private static String withBody(String head, String body) {
    return head + body.length() + "\r\n\r\n" + body;
  }

  /** Each of these would fill the heap if nothing held it back. */
  private void slow() throws Exception {
    String unfinishedHead = "GET / HTTP/1.1\r\nx: " + "x".repeat(60_000) + "\r\ny: ";
    flood(3000, () -> leaveOpen(unfinishedHead));
    flood(1500, () -> leaveOpen("GET / HT"));
    assertServes();

    String unfinishedBody = post("") + 2 * MB + "\r\n\r\n" + "x".repeat(2 * MB - 1);
    flood(200, () -> leaveOpen(unfinishedBody));
    assertServes();

    String unreadAnswers =
        (head("GET", DOCS + "/big") + "x-ms-documentdb-partitionkey: [\"big\"]\r\n\r\n").repeat(4);
    flood(200, () -> leaveOpen(unreadAnswers));
    assertThat(status("GET /_health HTTP/1.1\r\n\r\n")).isEqualTo(200);
    release();

    flood(300, () -> leaveOpen((head("GET", DOCS) + "\r\n").repeat(4)));
    assertThat(status("GET /_health HTTP/1.1\r\n\r\n")).isEqualTo(200);
  }

  /** Over a connection that is new, and with TLS. */
  private void assertServes() {
    try (OrreryClient client = OrreryClient.builder(cluster).build()) {
      Container items = client.container("d", "c");
      String etag = items.upsert(Map.of("id", "small")).execute().etag();
      assertThat(items.read("small", Key.of("small")).execute().etag()).isEqualTo(etag);
    }
  }

  private Set<Integer> flood(int count, Callable<Integer> request) throws Exception {
    List<Integer> statuses = new ArrayList<>();
    for (Future<Integer> status :
        senders.invokeAll(IntStream.range(0, count).mapToObj(i -> request).toList())) {
      statuses.add(status.get());
    }
    return statuses.stream().collect(Collectors.toSet());
  }

  private int status(String request) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(request.getBytes(US_ASCII));
      return Integer.parseInt(
          new String(socket.getInputStream().readNBytes(12), US_ASCII).substring(9));
    }
  }

  private static int status(CompletableFuture<?> call) {
    return call.handle(
            (done, failure) -> failure == null ? 200 : OrreryException.in(failure).status())
        .join();
  }

  private int leaveOpen(String request) throws IOException {
    Socket socket = new Socket("127.0.0.1", port);
    held.add(socket);
    try {
      socket.getOutputStream().write(request.getBytes(US_ASCII));
    } catch (IOException evicted) {
      socket.close();
    }
    return 0;
  }

  private void release() throws IOException {
    for (Socket socket : held) {
      socket.close();
    }
  }

  /** Ends where the body's length goes. */
  private String post(String headers) {
    return head("POST", DOCS) + headers + "content-length: ";
  }

  private String head(String method, String path) {
    return "%s %s HTTP/1.1\r\nauthorization: %s\r\n"
        .formatted(method, path, URLEncoder.encode(token, US_ASCII));
  }
}
