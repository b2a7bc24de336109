package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import io.orrery.proto.api.Batch;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Nothing;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadChanges;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.WriteItem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A container whose partition key is /k. JSON is written with single quotes. */
record TestContainer(TestClient client, Target target) {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final AtomicInteger NAMES = new AtomicInteger();

  /** The policies are members of the definition, each after a comma. */
  static TestContainer create(TestClient client, int partitions, String policies) {
    client.call(
        Request.newBuilder()
            .setDatabase(
                ResourceOperation.newBuilder()
                    .setKind(ResourceOperation.Kind.CREATE)
                    .setBody(json("{'id':'db'}"))));
    String id = "c" + NAMES.incrementAndGet();
    Request.Builder request = TestClient.container(id, partitions);
    request.getContainerBuilder().setBody(definition(id, policies));
    client.must(request);
    return new TestContainer(client, TestClient.ITEMS.toBuilder().setContainer(id).build());
  }

  static ByteString json(String text) {
    return ByteString.copyFromUtf8(text.replace('\'', '"'));
  }

  static JsonNode tree(ByteString json) {
    try {
      return MAPPER.readTree(json.newInput());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static PartitionKey key(String key) {
    return PartitionKey.newBuilder().addValues(KeyValue.newBuilder().setText(key)).build();
  }

  /** The rest is members of the item, each after a comma, or else a patch. */
  static WriteItem.Builder operation(WriteItem.Kind kind, String key, String id, String rest) {
    String body =
        kind == WriteItem.Kind.PATCH ? rest : "{'id':'%s','k':'%s'%s}".formatted(id, key, rest);
    return WriteItem.newBuilder().setKind(kind).setKey(key(key)).setId(id).setBody(json(body));
  }

  static List<Integer> statuses(Response batch) {
    return batch.getResultsList().stream().map(Response::getStatus).toList();
  }

  TestContainer through(TestClient other) {
    return new TestContainer(other, target);
  }

  Request.Builder request() {
    return Request.newBuilder().setTarget(target);
  }

  Response redefine(String policies) {
    return client.call(
        request()
            .setContainer(
                ResourceOperation.newBuilder()
                    .setKind(ResourceOperation.Kind.REPLACE)
                    .setBody(definition(target.getContainer(), policies))));
  }

  Response write(WriteItem.Builder operation) {
    return client.call(request().setWriteItem(operation));
  }

  Response put(String key, String id, String rest) {
    return client.must(request().setWriteItem(operation(WriteItem.Kind.UPSERT, key, id, rest)));
  }

  Response read(String key, String id) {
    return client.call(request().setReadItem(ReadItem.newBuilder().setKey(key(key)).setId(id)));
  }

  /** Bulk, if the key is null. */
  Request.Builder batchRequest(String key, List<WriteItem.Builder> operations) {
    Batch.Builder batch = Batch.newBuilder();
    operations.forEach(batch::addOperations);
    return request().setBatch(key == null ? batch : batch.setKey(key(key)));
  }

  Response batch(String key, WriteItem.Builder... operations) {
    return client.call(batchRequest(key, List.of(operations)));
  }

  /** Creates items i0, i1 and so on, each with its number as n. */
  void load(int count, IntFunction<String> keyOf, String rest) {
    for (int from = 0; from < count; from += 100) {
      Response loaded =
          client.call(
              batchRequest(
                  null,
                  IntStream.range(from, Math.min(count, from + 100))
                      .mapToObj(
                          i ->
                              operation(
                                  WriteItem.Kind.CREATE,
                                  keyOf.apply(i),
                                  "i" + i,
                                  ",'n':" + i + rest))
                      .toList()));
      assertThat(statuses(loaded)).containsOnly(201);
    }
  }

  List<String> query(String text) {
    List<String> rows = new ArrayList<>();
    Request.Builder request = request().setQuery(QueryOperation.newBuilder().setText(text));
    do {
      Response page = client.must(request);
      page.getItemsList().forEach(row -> rows.add(row.toStringUtf8().replace("\"", "")));
      request
          .getQueryBuilder()
          .getScopeBuilder()
          .getPageBuilder()
          .setContinuation(page.getContinuation());
    } while (!request.getQuery().getScope().getPage().getContinuation().isEmpty());
    return rows;
  }

  Response changes(ReadChanges.Builder asked) {
    return client.call(request().setReadChanges(asked));
  }

  /** A read of the feed of all versions that starts now. */
  ReadChanges.Builder watch() {
    ReadChanges.Builder feed =
        ReadChanges.newBuilder()
            .setMode(ReadChanges.Mode.ALL_VERSIONS_AND_DELETES)
            .setNow(Nothing.getDefaultInstance());
    assertThat(drain(feed)).isEmpty();
    return feed;
  }

  /** Reads until there is no change, and leaves the feed there. */
  List<JsonNode> drain(ReadChanges.Builder feed) {
    List<JsonNode> changes = new ArrayList<>();
    Response page;
    do {
      page = changes(feed);
      assertThat(page.getStatus()).as(page.getMessage()).isIn(200, 304);
      page.getItemsList().forEach(change -> changes.add(tree(change)));
      feed.getScopeBuilder().getPageBuilder().setContinuation(page.getContinuation());
    } while (page.getStatus() == 200);
    return changes;
  }

  private static ByteString definition(String id, String policies) {
    return json(
        "{'id':'%s','partitionKey':{'paths':['/k'],'version':2}%s}".formatted(id, policies));
  }
}
