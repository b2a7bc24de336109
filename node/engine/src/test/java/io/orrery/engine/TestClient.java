package io.orrery.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.orrery.proto.api.ConflictOperation;
import io.orrery.proto.api.KeyValue;
import io.orrery.proto.api.Page;
import io.orrery.proto.api.PartitionKey;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.ReadItem;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.api.WriteItem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes requests of one engine, on items that are their own partition key and hold a number. */
record TestClient(Supplier<Engine> engine, Engine.Entrance entrance) {
  static final Target ITEMS = Target.newBuilder().setDatabase("db").setContainer("items").build();

  private static final Pattern VALUE = Pattern.compile("\"value\":(\\d+)");
  private static final Pattern ID = Pattern.compile("\"id\":\"([^\"]+)\"");

  CompletableFuture<Response> send(Request.Builder request) {
    return engine.get().execute(request.setAllowTentative(true).build(), entrance);
  }

  Response call(Request.Builder request) {
    return send(request).orTimeout(120, TimeUnit.SECONDS).join();
  }

  /** Makes a request that must succeed. */
  Response must(Request.Builder request) {
    Response response = call(request);
    assertThat(response.getStatus()).as(response.getMessage()).isLessThan(300);
    return response;
  }

  void createContainer(int partitions) {
    must(Request.newBuilder().setDatabase(create("{\"id\":\"db\"}")));
    must(container("items", partitions));
  }

  static Request.Builder container(String id, int partitions) {
    Throughput.Builder throughput =
        Throughput.newBuilder().setMode(Throughput.Mode.MANUAL).setRequestUnits(6000 * partitions);
    String definition =
        "{\"id\":\"%s\",\"partitionKey\":{\"paths\":[\"/id\"],\"version\":2}}".formatted(id);
    return Request.newBuilder()
        .setTarget(ITEMS.toBuilder().clearContainer())
        .setContainer(create(definition).setThroughput(throughput));
  }

  static Request.Builder upsert(String id, long value) {
    return write(WriteItem.Kind.UPSERT, id, value, 0);
  }

  static Request.Builder write(WriteItem.Kind kind, String id, long value, int padding) {
    String json =
        "{\"id\":\"%s\",\"value\":%d,\"pad\":\"%s\"}".formatted(id, value, "x".repeat(padding));
    return Request.newBuilder()
        .setTarget(ITEMS)
        .setWriteItem(
            WriteItem.newBuilder()
                .setKind(kind)
                .setId(id)
                .setKey(key(id))
                .setBody(ByteString.copyFromUtf8(json)));
  }

  static Request.Builder read(String id) {
    return Request.newBuilder()
        .setTarget(ITEMS)
        .setReadItem(ReadItem.newBuilder().setId(id).setKey(key(id)));
  }

  static long value(Response response) {
    assertThat(response.getStatus()).as(response.getMessage()).isLessThan(300);
    return Long.parseLong(find(VALUE, response.getBody()));
  }

  /** Creates items named prefix0, prefix1 and so on, many at a time. */
  void load(String prefix, int count, int padding) {
    for (int from = 0; from < count; from += 64) {
      IntStream.range(from, Math.min(count, from + 64))
          .mapToObj(i -> send(write(WriteItem.Kind.CREATE, prefix + i, i, padding)))
          .toList()
          .forEach(
              sent ->
                  assertThat(sent.join().getStatus()).as(sent.join().getMessage()).isEqualTo(201));
    }
  }

  List<String> ids() {
    return pages(feed -> Request.newBuilder().setReadFeed(feed)).stream()
        .map(TestClient::id)
        .toList();
  }

  List<ByteString> conflicts() {
    return pages(
        feed -> Request.newBuilder().setConflict(ConflictOperation.newBuilder().setList(feed)));
  }

  static String id(ByteString json) {
    return find(ID, json);
  }

  private List<ByteString> pages(Function<ReadFeed, Request.Builder> request) {
    List<ByteString> all = new ArrayList<>();
    String continuation = "";
    do {
      Page.Builder page = Page.newBuilder().setMaxItems(37).setContinuation(continuation);
      Response response =
          must(request.apply(ReadFeed.newBuilder().setPage(page).build()).setTarget(ITEMS));
      all.addAll(response.getItemsList());
      continuation = response.getContinuation();
    } while (!continuation.isEmpty());
    return all;
  }

  private static String find(Pattern pattern, ByteString json) {
    Matcher matcher = pattern.matcher(json.toStringUtf8());
    assertThat(matcher.find()).isTrue();
    return matcher.group(1);
  }

  private static PartitionKey.Builder key(String id) {
    return PartitionKey.newBuilder().addValues(KeyValue.newBuilder().setText(id));
  }

  private static ResourceOperation.Builder create(String json) {
    return ResourceOperation.newBuilder()
        .setKind(ResourceOperation.Kind.CREATE)
        .setBody(ByteString.copyFromUtf8(json));
  }
}
