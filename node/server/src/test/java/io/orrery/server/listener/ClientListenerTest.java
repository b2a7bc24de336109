package io.orrery.server.listener;

import static io.grpc.Metadata.ASCII_STRING_MARSHALLER;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.grpc.CallOptions;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.orrery.engine.Engine;
import io.orrery.model.Admission;
import io.orrery.proto.KeySignature;
import io.orrery.proto.api.Fault;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.OrreryGrpc;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.RequestBatch;
import io.orrery.proto.api.ResponseBatch;
import io.orrery.server.local.LocalCluster;
import io.orrery.server.local.LocalOptions;
import io.orrery.server.secrets.Identity;
import io.orrery.server.secrets.Secrets;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How connections of both protocols end. Each test has its own listener, without TLS. */
class ClientListenerTest {
  private static final String HOST = "127.0.0.1";
  private static final RequestBatch READ_ACCOUNT =
      RequestBatch.newBuilder()
          .addRequests(Request.newBuilder().setReadAccount(Nothing.getDefaultInstance()))
          .build();

  private static LocalCluster cluster;
  private static Identity certificate;
  private static EventLoopGroup eventLoops;

  private ClientListener listener;
  private ManagedChannel channel;
  private BlockingClientCall<RequestBatch, ResponseBatch> stream;
  private Socket rest;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws IOException {
    cluster =
        LocalCluster.start(
            LocalOptions.in(folder.resolve("data")).regions("west", "east").nodes(1).freePorts());
    certificate = Secrets.open(folder.resolve("secrets"), List.of()).server();
    eventLoops = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
    eventLoops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
  }

  @BeforeEach
  void connect() throws Exception {
    listener = listen(0);
    channel =
        Grpc.newChannelBuilderForAddress(HOST, listener.port(), InsecureChannelCredentials.create())
            .build();
    stream = openStream(channel, cluster.key());
    stream.write(READ_ACCOUNT);
    assertThat(stream.read().getResponses(0).getStatus()).isEqualTo(200);
    rest = new Socket(HOST, listener.port());
    rest.setSoTimeout(30_000);
    assertThat(askHealth(rest)).startsWith("HTTP/1.1 200");
  }

  @AfterEach
  void disconnect() throws IOException {
    rest.close();
    channel.shutdownNow();
    listener.close();
  }

  @Test
  void holdsItsPortUntilClosed() throws IOException {
    assertThatThrownBy(() -> listen(listener.port())).isInstanceOf(BindException.class);
    listener.close();
    assertThat(rest.getInputStream().read()).isEqualTo(-1);
    assertThatThrownBy(stream::read).isInstanceOf(StatusException.class);
    listener = listen(listener.port());
  }

  @Test
  void drainingAnswersARequestUnderWayAndThenEndsEveryConnection() throws Exception {
    try (Socket busy = new Socket(HOST, listener.port())) {
      busy.setSoTimeout(30_000);
      String head = "GET /_health HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: 1\r\n\r\n";
      assertThat(exchange(busy, head)).startsWith("HTTP/1.1 100");
      CompletableFuture<Void> drained =
          CompletableFuture.runAsync(() -> listener.drain(Duration.ofMinutes(5)));

      assertThatThrownBy(stream::read).hasMessage("UNAVAILABLE: The node is stopping.");
      assertThat(rest.getInputStream().read()).as("the idle connection").isEqualTo(-1);
      assertThatThrownBy(() -> new Socket(HOST, listener.port()))
          .isInstanceOf(ConnectException.class);
      assertThat(drained).isNotDone();
      assertThat(exchange(busy, "x")).startsWith("HTTP/1.1 200").contains("connection: close");
      assertThat(drained).succeedsWithin(Duration.ofSeconds(30));
    }
  }

  @Test
  void anOutageClosesConnectionsInsteadOfAnswering() throws Exception {
    Engine node = cluster.node("west-1");
    inject(node, Fault.newBuilder().setKind(Fault.Kind.OUTAGE).setA("west"));
    try (Socket fresh = new Socket(HOST, listener.port())) {
      await().until(node::dropsClients);
      assertThat(askHealth(rest)).isEmpty();
      assertThat(askHealth(fresh)).isEmpty();
      stream.write(READ_ACCOUNT);
      assertThatThrownBy(stream::read).hasMessageStartingWith("UNAVAILABLE");
    } finally {
      inject(node, Fault.newBuilder().setKind(Fault.Kind.HEAL));
    }
  }

  @Test
  void liftingAFaultLeavesTheOthers() {
    Engine node = cluster.node("west-1");
    Fault.Builder outage = Fault.newBuilder().setKind(Fault.Kind.OUTAGE).setA("west");
    try {
      inject(node, outage);
      inject(node, outage.clone().setA("west-1"));
      inject(node, outage.setLift(true));
      assertThat(node.dropsClients()).isTrue();
      inject(node, outage.setA("west-1"));
      assertThat(node.dropsClients()).isFalse();
    } finally {
      inject(node, Fault.newBuilder().setKind(Fault.Kind.HEAL));
    }
  }

  private static void inject(Engine node, Fault.Builder fault) {
    Request.Builder request = Request.newBuilder();
    request.getAdminBuilder().setFault(fault);
    assertThat(node.execute(request.build(), Engine.Entrance.ACCOUNT).join().getMessage())
        .isEmpty();
  }

  private static ClientListener listen(int port) throws IOException {
    return ClientListener.start(
        new ListenerSettings(
            new InetSocketAddress(HOST, port),
            certificate.certificate(),
            certificate.privateKey(),
            true,
            () -> cluster.node("west-1"),
            Engine.Entrance.REGION,
            (region, secure, authority) -> "http://" + authority,
            Admission.forThisProcess(),
            eventLoops));
  }

  static BlockingClientCall<RequestBatch, ResponseBatch> openStream(
      ManagedChannel channel, String key) {
    String date = KeySignature.date(Instant.now());
    Metadata headers = new Metadata();
    headers.put(Metadata.Key.of("x-ms-date", ASCII_STRING_MARSHALLER), date);
    headers.put(
        Metadata.Key.of("authorization", ASCII_STRING_MARSHALLER),
        new KeySignature(key).authorization("post", "grpc", "", date));
    return ClientCalls.blockingBidiStreamingCall(
        ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
        OrreryGrpc.getCallMethod(),
        CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS));
  }

  private static String askHealth(Socket socket) throws IOException {
    return exchange(socket, "HEAD /_health HTTP/1.1\r\n\r\n");
  }

  /** Returns the head of the answer, or nothing if the connection is closed instead. */
  static String exchange(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    StringBuilder head = new StringBuilder();
    for (int next; head.indexOf("\r\n\r\n") < 0 && (next = socket.getInputStream().read()) >= 0; ) {
      head.append((char) next);
    }
    return head.toString();
  }
}
