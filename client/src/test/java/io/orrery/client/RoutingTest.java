package io.orrery.client;

import static io.orrery.client.RetryTest.failure;
import static io.orrery.client.ScriptedEndpoint.HOLD;
import static io.orrery.client.ScriptedEndpoint.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RoutingTest {
  private static final String ITEM = "{\"id\":\"a\"}";

  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  private static Read read(Container container) {
    return container.read("a", Key.of("k"));
  }

  @Test
  void readsGoToTheFirstPreferredRegionThatExistsAndWritesToTheWriteRegion() {
    Container container = cluster.container("mars", "east", "west");

    assertThat(read(container).execute().region()).isEqualTo("east");
    assertThat(read(container).region("west").execute().region()).isEqualTo("west");
    assertThat(container.upsert(ITEM).execute().region()).isEqualTo("west");
    assertThat(read(cluster.container()).execute().region()).isEqualTo("west");
  }

  @Test
  void followsTheWriteRegionAfterARefusal() {
    Container container = cluster.container();
    cluster.serving = List.of("east", "west");
    cluster.west.otherwise = request -> status(403, 3);

    container.upsert(ITEM).execute();

    await().until(() -> container.upsert(ITEM).execute().region().equals("east"));
    assertThat(cluster.front.received).noneMatch(request -> request.getRetry());
  }

  @Test
  void movesAWriteThatTheOldWriteRegionIsHolding() {
    Container container = cluster.container();
    cluster.west.answer(HOLD);
    CompletableFuture<ItemResponse> write = container.upsert(ITEM).executeAsync();
    await().until(() -> cluster.west.received.size() == 1);

    cluster.serving = List.of("east");

    await().until(write::isDone);
    assertThat(write.join().region()).isEqualTo("east");
    assertThat(cluster.east.last().getRetry()).isTrue();
  }

  @Test
  void leavesASilentRegionAndReturnsWhenItAnswers() {
    Container container = cluster.container("east");
    cluster.east.silent = true;

    CompletableFuture<ItemResponse> moved = read(container).executeAsync();
    await().until(moved::isDone);
    assertThat(moved.join().region()).isEqualTo("west");
    assertThat(read(container).execute().region()).isEqualTo("west");
    assertThat(cluster.east.received).hasSize(1);

    cluster.east.silent = false;
    await().until(() -> read(container).execute().region().equals("east"));
  }

  @Test
  void movesAReadThatARegionWhichStillAnswersIsHolding() {
    Container container = cluster.container("east");
    cluster.east.answer(HOLD);

    // Well under the twelve seconds after which any attempt is given up.
    assertThat(read(container).timeout(Duration.ofSeconds(10)).execute().region())
        .isEqualTo("west");
    assertThat(read(container).execute().region()).isEqualTo("east");
  }

  @Test
  void fallsBackToTheAccountEndpointWhileARegionalOneIsDown() throws Exception {
    Container container = cluster.container();
    cluster.west.stop();
    assertThat(read(container).execute().region()).isEqualTo("front");

    assertThat(container.upsert(ITEM).execute().region()).isEqualTo("front");
    assertThat(cluster.front.last().getRetry()).isFalse();

    cluster.west.start();
    await().until(() -> container.upsert(ITEM).execute().region().equals("west"));
  }

  @Test
  void learnsOfAFailoverFromARegionWhenTheAccountEndpointIsDown() throws Exception {
    Container container = cluster.container();
    cluster.front.stop();
    cluster.west.stop();
    cluster.serving = List.of("east");

    assertThat(container.upsert(ITEM).execute().region()).isEqualTo("east");
  }

  @Test
  void aPinnedCallStaysWithItsRegionEvenAfterItLeavesTheAccount() {
    Container container = cluster.container("east");
    cluster.serving = List.of("west");
    cluster.east.answer(status(403, 1008));
    await().until(() -> read(container).execute().region().equals("west"));

    assertThat(read(container).region("east").execute().region()).isEqualTo("east");
    cluster.east.answer(status(403, 3));
    assertThat(failure(container.upsert(ITEM).region("east")).subStatus()).isEqualTo(3);
    assertThat(failure(read(container).region("mars")))
        .hasMessageContaining("no region mars; there are [west, east]");
  }

  @Test
  void namesAWrongKeyWithoutShowingIt() {
    String wrong = "d3Jvbmcga2V5";
    OrreryClient client = cluster.client(cluster.builder().key(wrong));

    OrreryException failure = failure(client.admin().failover("east"));

    assertThat(failure.status()).isEqualTo(401);
    assertThat(failure.outcomeUnknown()).isFalse();
    assertThat(failure).hasMessageContaining("refused the key").hasMessageNotContaining(wrong);
  }

  @Test
  void trustsNeitherAnUnknownCertificateNorOneForAnotherHost() {
    OrreryClient.Builder unknown =
        OrreryClient.builder().endpoint(cluster.front.url()).key(ScriptedCluster.KEY);
    OrreryClient.Builder otherHost =
        cluster.builder().endpoint(cluster.front.url().replace("localhost", "127.0.0.1"));

    assertThat(failure(cluster.client(unknown).account())).hasMessageContaining("not trusted");
    assertThat(failure(cluster.client(otherHost).account())).hasMessageContaining("not trusted");
  }

  @Test
  void saysWhichEndpointItCannotReach() throws Exception {
    cluster.front.stop();

    OrreryException failure = failure(cluster.client(cluster.builder()).createDatabase("d"));

    assertThat(failure).hasMessageContaining("Cannot reach " + cluster.front.url());
    assertThat(failure.outcomeUnknown()).isFalse();
  }

  @Test
  void refusesAnEndpointWithoutTls() {
    assertThatThrownBy(() -> OrreryClient.builder().endpoint("http://localhost:8081"))
        .hasMessageContaining("https://host:port");
  }
}
