package io.orrery.client;

import static io.orrery.client.ScriptedEndpoint.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.KeyValue.ValueCase;
import io.orrery.proto.api.Response;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OperationsTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  record Note(String id) {}

  private static Response page(String continuation, String... ids) {
    return status(200, 0).toBuilder()
        .setContinuation(continuation)
        .addAllItems(Stream.of(ids).map(OperationsTest::stored).toList())
        .build();
  }

  private static ByteString stored(String id) {
    return ByteString.copyFromUtf8("{\"id\":\"" + id + "\",\"_ts\":1}");
  }

  @Test
  void concurrentCallsShareOneStreamAndEachGetsItsOwnAnswer() {
    Container container = cluster.container();
    cluster.west.otherwise =
        request ->
            status(200, 0).toBuilder().setBody(stored(request.getReadItem().getId())).build();

    List<CompletableFuture<ItemResponse>> reads =
        IntStream.range(0, 2000)
            .parallel()
            .mapToObj(i -> container.read("n" + i, Key.of(i)).executeAsync())
            .toList();

    for (int i = 0; i < reads.size(); i++) {
      assertThat(reads.get(i).join().item().as(Note.class)).isEqualTo(new Note("n" + i));
    }
    assertThat(cluster.west.streams).hasValue(1);
  }

  @Test
  void aStreamRunsThroughEmptyPagesToTheEnd() {
    Container container = cluster.container();
    cluster.west.answer(page("x", "a", "b"), page("y"), page("", "c"));

    assertThat(container.items().pageSize(2).stream().map(item -> item.as(Note.class).id()))
        .containsExactly("a", "b", "c");
    assertThat(cluster.west.received)
        .extracting(request -> request.getReadFeed().getPage().getContinuation())
        .containsExactly("", "x", "y");
  }

  @Test
  void blockingInsideACallbackFailsInsteadOfHanging() {
    Container container = cluster.container();
    cluster.west.answer(status(429, 0).toBuilder().setRetryAfterMillis(300).build());

    CompletableFuture<ItemResponse> nested =
        container
            .upsert(new Note("a"))
            .executeAsync()
            .thenApply(first -> container.upsert(new Note("b")).execute());

    assertThatThrownBy(nested::join).hasMessageContaining("use executeAsync()");
  }

  @Test
  void aKeyTellsNullFromUndefined() {
    assertThat(Key.of(null, Key.UNDEFINED, 1).message().getValuesList())
        .extracting(KeyValue::getValueCase)
        .containsExactly(ValueCase.NULL, ValueCase.VALUE_NOT_SET, ValueCase.NUMBER);
    assertThat(Key.of("a", (Object[]) null)).isEqualTo(Key.of("a", (Object) null));
    assertThatThrownBy(() -> Key.of(List.of())).isInstanceOf(IllegalArgumentException.class);
  }
}
