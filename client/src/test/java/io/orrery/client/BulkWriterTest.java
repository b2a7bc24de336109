package io.orrery.client;

import static io.orrery.client.RetryTest.failure;
import static io.orrery.client.ScriptedEndpoint.HOLD;
import static io.orrery.client.ScriptedEndpoint.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the client makes of answers that a healthy cluster does not give on demand. */
class BulkWriterTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  record Row(String id, String k, int version) {}

  private BulkWriter writer(Container container) {
    ByteString definition = ByteString.copyFromUtf8(ContainerSpec.of("c", "/k").definition());
    cluster.front.answer(status(200, 0).toBuilder().setBody(definition).build());
    return container.bulkWriter().execute();
  }

  private static Response answer(Request request, ToIntFunction<WriteItem> outcome) {
    if (request.hasWriteItem()) {
      return status(outcome.applyAsInt(request.getWriteItem()), 0);
    }
    Response.Builder whole = status(207, 0).toBuilder();
    for (WriteItem step : request.getBatch().getOperationsList()) {
      whole.addResults(status(outcome.applyAsInt(step), 0));
    }
    return whole.build();
  }

  @Test
  void anOperationThatIsSentAgainStaysAheadOfLaterOnesOnItsItem() {
    Container container = cluster.container();
    Set<Row> refusedOnce = new HashSet<>();
    List<Row> applied = new ArrayList<>();
    cluster.west.otherwise =
        request ->
            answer(
                request,
                step -> {
                  Row row = Json.DEFAULT.decode(step.getBody(), Row.class);
                  if (request.hasBatch() && row.version() % 2 == 0 && refusedOnce.add(row)) {
                    return List.of(429, 410, 503).get(row.version() / 2 % 3);
                  }
                  applied.add(row);
                  return 200;
                });

    try (BulkWriter bulk = writer(container)) {
      for (int version = 0; version < 6; version++) {
        for (int key = 0; key < 300; key++) {
          bulk.add(container.upsert(new Row("same", "k" + key, version)));
        }
      }
    }

    assertThat(refusedOnce).hasSizeGreaterThan(300);
    assertThat(IntStream.range(0, 300))
        .allSatisfy(
            key ->
                assertThat(applied.stream().filter(row -> row.k().equals("k" + key)))
                    .map(Row::version)
                    .containsExactly(0, 1, 2, 3, 4, 5));
    assertThat(cluster.west.received).extracting(Request::getId).doesNotHaveDuplicates();
  }

  @Test
  void holdsOnlySoMuchAndWithholdsWhatFollowsAnUnknownOutcome() {
    Container container =
        cluster.client(cluster.builder().timeout(Duration.ofSeconds(2))).container("d", "c");
    BulkWriter bulk = writer(container);
    cluster.west.otherwise = request -> HOLD;
    cluster.front.otherwise = request -> HOLD;
    Write large = container.upsert(new Row("a", "x".repeat(1 << 20), 0));

    List<CompletableFuture<ItemResponse>> held = new ArrayList<>();
    for (CompletableFuture<ItemResponse> next; (next = bulk.offer(large)) != null; ) {
      held.add(next);
    }
    CompletableFuture<Void> room = bulk.whenRoom();

    assertThat(held).hasSize(32);
    assertThatThrownBy(bulk::flush)
        .isInstanceOfSatisfying(
            OrreryException.class, e -> assertThat(e.outcomeUnknown()).isTrue());
    assertThat(room).isDone();
    assertThat(OrreryException.in(catchThrowable(held.get(1)::join)).status()).isEqualTo(424);
    assertThat(cluster.west.received.stream().map(Request::getId).distinct()).hasSize(1);
  }

  @Test
  void oneItemHasOneNameHoweverItIsGiven() {
    Container container = cluster.container();
    ItemNames names = new ItemNames(List.of("/a/b", "/n"));
    String name =
        names.of(
            container
                .upsert("{\"n\":1.0,\"a\":{\"b\":\"x\"},\"id\":\"i\"}")
                .request
                .getWriteItem());

    assertThat(names.of(container.delete("i", Key.of("x", 1)).request.getWriteItem()))
        .isEqualTo(name);
    assertThat(names.of(container.delete("i", Key.of("x", 2)).request.getWriteItem()))
        .isNotEqualTo(name);
  }

  @Test
  void aScriptThatWasStoppedOrThrewSettlesAnEarlierDoubtAndIsNotRunAgain() {
    Container container = cluster.container();
    for (Response outcome : List.of(status(408, 9002), status(400, 0))) {
      cluster.west.answer(status(408, 0));
      cluster.front.answer(outcome);

      OrreryException failure = failure(container.runProcedure("p", Key.of("k")));

      assertThat(failure.status()).isEqualTo(outcome.getStatus());
      assertThat(failure.outcomeUnknown()).isFalse();
    }
    assertThat(cluster.west.received).hasSize(2);
  }
}
