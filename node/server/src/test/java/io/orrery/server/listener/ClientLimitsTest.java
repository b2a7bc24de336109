package io.orrery.server.listener;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.stub.BlockingClientCall;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.orrery.engine.Engine;
import io.orrery.engine.Gate;
import io.orrery.model.Admission;
import io.orrery.model.Limits;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.KeySlot;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.ResponseBatch;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import io.orrery.server.secrets.Identity;
import io.orrery.server.secrets.Secrets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each limit on clients, made small. Every test has its own listener, without TLS. */
class ClientLimitsTest {
  private static final String HOST = "127.0.0.1";
  private static final int MB = 1 << 20;
  private static final Duration BRIEF = Duration.ofMillis(600);
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final String HEALTH = "HEAD /_health HTTP/1.1\r\n\r\n";

  private static LocalCluster cluster;
  private static Identity certificate;
  private static EventLoopGroup eventLoops;

  private final List<AutoCloseable> opened = new ArrayList<>();
  private int port;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    cluster =
        LocalCluster.start(
            LocalOptions.in(folder).regions("west").nodes(1).unthrottled().freePorts());
    certificate = Secrets.open(folder.resolve("secrets"), List.of()).server();
    eventLoops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  }

  @AfterAll
  static void stop() {
    cluster.close();
    eventLoops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
  }

  @AfterEach
  void disconnect() throws Exception {
    Collections.reverse(opened);
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @Test
  void aConnectionPastTheLimitIsToldSoUntilAnotherLeaves() throws Exception {
    listen(1, MB, LONG);
    Socket first = connect();
    assertThat(ask(first, listDatabases())).startsWith("HTTP/1.1 200");

    assertThat(lastWords(send(listDatabases())))
        .contains(" 429 ", "x-ms-retry-after-ms", "limit of 1 connections");
    assertThatThrownBy(stream(cluster.key())::read)
        .hasMessageContaining("RESOURCE_EXHAUSTED: The node has reached");
    first.close();
    await().until(() -> ask(connect(), listDatabases()).startsWith("HTTP/1.1 200"));
  }

  @Test
  void strangersGiveWayToNewcomersAndNeverDisplaceAClient() throws Exception {
    listen(2, MB, LONG);
    Socket client = connect();
    assertThat(ask(client, listDatabases())).startsWith("HTTP/1.1 200");
    Socket oldest = connect();
    assertThat(ask(oldest, HEALTH)).startsWith("HTTP/1.1 200");
    for (int i = 0; i < 100; i++) {
      send("GET /dbs HT");
    }

    assertThat(lastWords(oldest)).isEmpty();
    assertThat(ask(connect(), listDatabases())).startsWith("HTTP/1.1 200");
    assertThat(ask(client, listDatabases())).startsWith("HTTP/1.1 200");
  }

  @Test
  void fewStrangersMayHaveLargeHeaders() throws Exception {
    listen(4, MB, LONG);
    String large = HEALTH.replace("\r\n\r\n", "\r\nx: " + "x".repeat(10_000) + "\r\n\r\n");
    Socket light = connect();
    Socket heavy = connect();
    assertThat(ask(light, HEALTH)).startsWith("HTTP/1.1 200");
    assertThat(ask(heavy, large)).startsWith("HTTP/1.1 200");
    assertThat(ask(connect(), large)).startsWith("HTTP/1.1 200");

    assertThat(lastWords(heavy)).isEmpty();
    assertThat(ask(light, HEALTH)).startsWith("HTTP/1.1 200");
  }

  @Test
  void headersAreCounted() throws Exception {
    listen(8, MB, LONG);
    String most = "HEAD /_health HTTP/1.1\r\n" + "a: b\r\n".repeat(Limits.MAX_HEADERS);
    Socket socket = connect();

    assertThat(ask(socket, most + "\r\n")).startsWith("HTTP/1.1 200");
    assertThat(ask(socket, most + "\r\n")).startsWith("HTTP/1.1 200");
    assertThat(ask(socket, most + "a: b\r\n\r\n")).contains(" 431 ");
  }

  @Test
  void aRequestThatStallsIsRefusedAndAnIdleConnectionIsNot() throws Exception {
    listen(8, MB, BRIEF);
    Socket idle = connect();
    assertThat(ask(idle, listDatabases())).startsWith("HTTP/1.1 200");
    Socket head = send("GET /dbs HTTP/1.1\r\nhost: loc");
    Socket body = send(signed("POST", "dbs", "dbs", "") + "content-length: 10\r\n\r\n{");

    assertThat(lastWords(head)).contains(" 408 ", "did not arrive");
    assertThat(lastWords(body)).contains(" 408 ", "did not arrive");
    assertThat(ask(idle, listDatabases())).startsWith("HTTP/1.1 200");
  }

  @Test
  void largeRequestsWaitForRoomWhileSmallOnesAreServed() throws Exception {
    listen(100, 3 * MB, LONG);
    String large =
        signed("POST", "dbs", "dbs", "")
            + "expect: 100-continue\r\ncontent-length: "
            + MB
            + "\r\n\r\n";
    Socket holder = connect();
    assertThat(ask(holder, large)).startsWith("HTTP/1.1 100");

    assertThat(lastWords(send(large))).contains(" 429 ", "in flight");
    assertThat(ask(connect(), listDatabases())).startsWith("HTTP/1.1 200");
    Request.Builder big = Request.newBuilder();
    big.getWriteItemBuilder().setBody(ByteString.copyFrom(new byte[MB]));
    BlockingClientCall<RequestBatch, ResponseBatch> stream = stream(cluster.key());
    assertThat(call(stream, big.build()).getStatus()).isEqualTo(429);
    assertThat(call(stream, Gate.READ_ACCOUNT).getStatus()).isEqualTo(200);
    holder.close();
    await().until(() -> ask(connect(), large).startsWith("HTTP/1.1 100"));
  }

  @Test
  void theConsolesLargeFilesAreSentOnlyWhileThereIsRoomToSpare() throws Exception {
    String editor = "GET /_console/lib/ace/ace.js HTTP/1.1\r\n\r\n";
    listen(8, MB, LONG);
    assertThat(ask(connect(), editor)).startsWith("HTTP/1.1 429");
    listen(8, 4 * MB, LONG);
    assertThat(ask(connect(), editor)).startsWith("HTTP/1.1 200");
  }

  @Test
  void aClientThatDoesNotReadLosesItsConnection() throws Exception {
    listen(1, 64 * MB, BRIEF);
    Socket deaf = connect();
    assertThat(ask(deaf, create("dbs", "", "{'id':'d'}"))).startsWith("HTTP/1.1 201");
    ask(deaf, create("colls", "dbs/d", "{'id':'c','partitionKey':{'paths':['/k']}}"));
    ask(deaf, create("docs", "dbs/d/colls/c", "{'id':'x','x':'" + "x".repeat(MB) + "'}"));
    deaf.getOutputStream()
        .write(
            (signed("GET", "dbs/d/colls/c/docs", "docs", "dbs/d/colls/c") + "\r\n")
                .repeat(50)
                .getBytes(US_ASCII));

    await().until(() -> ask(connect(), listDatabases()).startsWith("HTTP/1.1 200"));
  }

  @Test
  void aBatchOfTooManyFieldsIsRefusedUnparsed() throws Exception {
    listen(8, 64 * MB, LONG);
    BlockingClientCall<RequestBatch, ResponseBatch> stream = stream(cluster.key());
    stream.write(
        RequestBatch.newBuilder()
            .addAllRequests(Collections.nCopies(200_000, Request.getDefaultInstance()))
            .build());

    assertThatThrownBy(stream::read).hasMessageContaining("up to 150000 fields");
  }

  @Test
  void aStreamStopsWorkingWhenItsKeyIsRevokedAndIsThenEnded() throws Exception {
    listen(8, MB, BRIEF);
    BlockingClientCall<RequestBatch, ResponseBatch> stream = stream(regenerateSecondary());
    assertThat(call(stream, Gate.READ_ACCOUNT).getStatus()).isEqualTo(200);
    regenerateSecondary();

    assertThatThrownBy(stream::read).hasMessage("UNAUTHENTICATED: The key has been revoked.");
  }

  private static String regenerateSecondary() {
    Request.Builder request = Request.newBuilder();
    String key = KeySignature.newKey();
    request.getAdminBuilder().getSetKeyBuilder().setSlot(KeySlot.SECONDARY).setSecret(key);
    assertThat(
            cluster
                .node("west-1")
                .execute(request.build(), Engine.Entrance.ACCOUNT)
                .join()
                .getStatus())
        .isEqualTo(200);
    return key;
  }

  private void listen(int connections, long bytes, Duration patience) throws IOException {
    ClientListener listener =
        ClientListener.start(
            new ListenerSettings(
                new InetSocketAddress(HOST, 0),
                certificate.certificate(),
                certificate.privateKey(),
                true,
                () -> cluster.node("west-1"),
                Engine.Entrance.REGION,
                (region, secure, authority) -> "http://" + authority,
                new Admission(connections, bytes, patience),
                eventLoops));
    opened.add(listener);
    port = listener.port();
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(HOST, port);
    socket.setSoTimeout(30_000);
    opened.add(socket);
    return socket;
  }

  private Socket send(String text) throws IOException {
    Socket socket = connect();
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    return socket;
  }

  private BlockingClientCall<RequestBatch, ResponseBatch> stream(String key) {
    ManagedChannel channel =
        Grpc.newChannelBuilderForAddress(HOST, port, InsecureChannelCredentials.create()).build();
    opened.add(channel::shutdownNow);
    return ClientListenerTest.openStream(channel, key);
  }

  private static Response call(
      BlockingClientCall<RequestBatch, ResponseBatch> stream, Request request) throws Exception {
    stream.write(RequestBatch.newBuilder().addRequests(request).build());
    return stream.read().getResponses(0);
  }

  /** Returns the head of the answer, and skips its body. */
  private static String ask(Socket socket, String request) throws IOException {
    String head = ClientListenerTest.exchange(socket, request);
    if (!request.startsWith("HEAD") && head.contains("content-length")) {
      socket
          .getInputStream()
          .skipNBytes(Long.parseLong(head.replaceFirst("(?s).*content-length: (\\d+).*", "$1")));
    }
    return head;
  }

  private static String lastWords(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), US_ASCII);
  }

  private static String listDatabases() {
    return signed("GET", "dbs", "dbs", "") + "\r\n";
  }

  private static String create(String type, String owner, String json) {
    return signed("POST", owner + "/" + type, type, owner)
        + "content-length: "
        + json.length()
        + "\r\n\r\n"
        + json.replace('\'', '"');
  }

  private static String signed(String method, String path, String type, String link) {
    String date = KeySignature.date(Instant.now());
    return "%s /%s HTTP/1.1\r\nx-ms-date: %s\r\nauthorization: %s\r\n"
        .formatted(
            method,
            path,
            date,
            new KeySignature(cluster.key()).authorization(method, type, link, date));
  }
}
