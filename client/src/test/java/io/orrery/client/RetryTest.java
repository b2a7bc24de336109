package io.orrery.client;

import static io.orrery.client.ScriptedEndpoint.BREAK;
import static io.orrery.client.ScriptedEndpoint.HOLD;
import static io.orrery.client.ScriptedEndpoint.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.orrery.proto.api.Request;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetryTest {
  private static final String ITEM = "{\"id\":\"a\"}";
  private static final Duration SHORT = Duration.ofMillis(250);

  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  static OrreryException failure(Operation<?> operation) {
    return catchThrowableOfType(OrreryException.class, operation::execute);
  }

  @Test
  void keepsTheIdAndFlagsOnlyAttemptsAfterAnUnknownOutcome() {
    Container container = cluster.container();
    cluster.west.answer(status(429, 3200), status(408, 0), status(201, 0));
    cluster.front.answer(status(503, 0));

    assertThat(container.create(ITEM).execute().status()).isEqualTo(201);

    assertThat(cluster.west.received)
        .extracting(Request::getRetry)
        .containsExactly(false, false, true);
    assertThat(cluster.front.last().getRetry()).isTrue();
    assertThat(cluster.west.received)
        .extracting(Request::getId)
        .containsOnly(cluster.front.last().getId());
  }

  @Test
  void everyWriteHasAnIdOfItsOwnAndNoReadHasOne() {
    OrreryClient client = cluster.client(cluster.builder());
    Write write = client.container("d", "c").upsert(ITEM);
    write.execute();
    write.execute();
    client.createDatabase("d").execute();
    client.container("d", "c").drop().execute();
    assertThat(cluster.west.received)
        .allMatch(Request::hasId)
        .extracting(Request::getId)
        .hasSize(4)
        .doesNotHaveDuplicates();

    client.container("d", "c").read("a", Key.of("k")).execute();
    assertThat(cluster.west.last().hasId()).isFalse();
  }

  @Test
  void aBrokenStreamMakesTheNextAttemptARetry() {
    Container container = cluster.container();
    cluster.west.answer(BREAK);

    container.create(ITEM).execute();

    assertThat(cluster.front.last().getRetry()).isTrue();
    assertThat(cluster.front.last().getId()).isEqualTo(cluster.west.last().getId());
  }

  @Test
  void afterAnUnknownAttemptOnlyTheItemsOwnAnswerIsDefinite() {
    Container container = cluster.container();
    int[][] definite = {{404, 0}, {409, 0}, {412, 0}};
    int[][] doubtful = {{400, 0}, {404, 1002}, {404, 1003}, {410, 9001}, {507, 0}, {500, 0}};
    for (int[][] answers : new int[][][] {definite, doubtful}) {
      for (int[] answer : answers) {
        cluster.west.answer(status(408, 0));
        cluster.front.answer(status(answer[0], answer[1]));
        OrreryException failure = failure(container.upsert(ITEM));
        assertThat(failure.status()).isEqualTo(answer[0]);
        assertThat(failure.outcomeUnknown())
            .as(failure.getMessage())
            .isEqualTo(answers == doubtful);
      }
    }
  }

  @Test
  void withEveryRegionWritingAnotherRegionsRefusalSettlesNothing() {
    cluster.multiWrite = true;
    Container container = cluster.container("east");
    cluster.east.answer(status(412, 0), status(408, 0));
    cluster.west.answer(status(412, 0));
    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isFalse();
    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isTrue();
    assertThat(cluster.west.received).hasSize(1);
  }

  @Test
  void aRefusalIsCertainAndIsNotRetriedButAServerErrorIsUnknown() {
    Container container = cluster.container();
    cluster.west.answer(status(507, 0), status(400, 0), status(500, 0));

    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isFalse();
    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isFalse();
    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isTrue();
    assertThat(cluster.west.received).hasSize(3);
  }

  @Test
  void refusalsUntilTheDeadlineAreCertainUnlessOneAttemptWasUnknown() {
    Container container = cluster.container();
    cluster.west.otherwise =
        request -> status(429, 3200).toBuilder().setRetryAfterMillis(60_000).build();
    cluster.front.otherwise = cluster.west.otherwise;
    cluster.west.answer(status(503, 0));
    OrreryException refused = failure(container.upsert(ITEM));
    assertThat(refused.status()).isEqualTo(429);
    assertThat(refused.outcomeUnknown()).isFalse();

    cluster.west.answer(status(408, 0));
    assertThat(failure(container.upsert(ITEM)).outcomeUnknown()).isTrue();
  }

  @Test
  void waitsAsLongAsAThrottledAnswerAsks() {
    Container container = cluster.container();
    cluster.west.answer(status(429, 3200).toBuilder().setRetryAfterMillis(200).build());
    long start = System.nanoTime();

    container.upsert(ITEM).execute();

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(200));
    assertThat(cluster.west.received).hasSize(2);
  }

  @Test
  void neverRetriesPastTheServersMemoryOfTheId() {
    Container container = cluster.container();
    cluster.west.answer(status(429, 3200).toBuilder().setRetryAfterMillis(110_000).build());

    assertThat(failure(container.upsert(ITEM).timeout(Duration.ofHours(1))).status())
        .isEqualTo(429);
  }

  @Test
  void anUnansweredWriteIsUnknownAndAnUnansweredReadIsNot() {
    Container container = cluster.container();
    cluster.west.answer(HOLD, HOLD);

    OrreryException write = failure(container.upsert(ITEM).timeout(SHORT));
    OrreryException read = failure(container.read("a", Key.of("k")).timeout(SHORT));

    assertThat(write.status()).isEqualTo(408);
    assertThat(write.outcomeUnknown()).isTrue();
    assertThat(write).hasMessageContaining("may or may not");
    assertThat(read.outcomeUnknown()).isFalse();
  }

  @Test
  void aWriteThatTimesOutBeforeItsConnectionOpensIsNeverSent() throws Exception {
    try (ServerSocket gate = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ClusterFile.Region slow =
          new ClusterFile.Region("slow", "https://localhost:" + gate.getLocalPort());
      String certificate = ScriptedCluster.CERTIFICATE.certificate().getPath();
      ClusterFile file =
          new ClusterFile(cluster.front.url(), ScriptedCluster.KEY, certificate, List.of(slow));
      Container container = cluster.client(OrreryClient.builder(file)).container("d", "c");

      OrreryException failure = failure(container.upsert(ITEM).region("slow").timeout(SHORT));
      assertThat(failure.outcomeUnknown()).isFalse();

      try (Relay relay = new Relay(gate.accept(), cluster.west.url())) {
        container.delete("later", Key.of("k")).region("slow").execute();
      }
      assertThat(cluster.west.streams).hasValue(1);
      assertThat(cluster.west.received)
          .extracting(request -> request.getWriteItem().getId())
          .containsExactly("later");
    }
  }

  @Test
  void closingFailsWhatIsInFlightAndWhatComesLater() {
    OrreryClient client = cluster.client(cluster.builder());
    cluster.west.answer(HOLD);
    CompletableFuture<ItemResponse> held = client.container("d", "c").upsert(ITEM).executeAsync();
    await().until(() -> cluster.west.received.size() == 1);

    client.close();

    assertThat(OrreryException.in(catchThrowable(held::join)).outcomeUnknown()).isTrue();
    OrreryException later = failure(client.container("d", "c").upsert(ITEM));
    assertThat(later).hasMessageContaining("closed");
    assertThat(later.outcomeUnknown()).isFalse();
  }

  @Test
  void refusesOperationsBeyondTheBound() {
    Container container = cluster.client(cluster.builder().maxInFlight(1)).container("d", "c");
    cluster.west.answer(HOLD);
    CompletableFuture<ItemResponse> held = container.upsert(ITEM).executeAsync();
    await().until(() -> cluster.west.received.size() == 1);

    assertThat(failure(container.upsert(ITEM)).status()).isEqualTo(429);

    held.cancel(false);
    await().ignoreExceptions().until(() -> container.upsert(ITEM).execute().status() == 200);
  }

  @Test
  void anOversizedItemDoesNotBreakTheSharedStream() {
    Container container = cluster.container();

    assertThat(failure(container.upsert(new byte[9 << 20])).status()).isEqualTo(413);

    container.upsert(ITEM).execute();
    assertThat(cluster.west.streams).hasValue(1);
  }

  @Test
  void aLengthyAdminCallOutlivesTheOrdinaryTimeout() {
    OrreryClient client = cluster.client(cluster.builder().timeout(Duration.ofMillis(500)));
    client.account().timeout(Duration.ofSeconds(30)).execute();
    cluster.front.answer(HOLD);

    CompletableFuture<?> failover = client.admin().failover("east").executeAsync();

    await().during(Duration.ofMillis(1500)).until(() -> !failover.isDone());
    assertThat(cluster.front.received).hasSize(1);
  }
}
