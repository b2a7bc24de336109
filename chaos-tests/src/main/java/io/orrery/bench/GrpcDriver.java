package io.orrery.bench;

import static com.google.common.base.Verify.verify;

import io.orrery.client.Container;
import io.orrery.client.Key;
import io.orrery.client.Query;
import io.orrery.proto.api.ConsistencyLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Drives Orrery's own client, as an application would. */
record GrpcDriver(Container container) implements Driver {
  @Override
  public CompletableFuture<?> create(int lane, long number, byte[] json) {
    return container
        .create(json)
        .minimal()
        .executeAsync()
        .thenAccept(answer -> verify(answer.status() == 201, "A create gave %s", answer.status()));
  }

  @Override
  public CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level) {
    return container
        .read(Documents.id(number), Key.of(Documents.key(number)))
        .consistency(level)
        .executeAsync()
        .thenApply(answer -> answer.item().bytes());
  }

  @Override
  public CompletableFuture<List<byte[]>> query(int lane, String sql, long parameter) {
    Query query = container.query(sql).with("@n", parameter).consistency(ConsistencyLevel.SESSION);
    return rest(query, "", new ArrayList<>());
  }

  @Override
  public void close() {}

  private static CompletableFuture<List<byte[]>> rest(Query query, String from, List<byte[]> rows) {
    return query
        .page(from)
        .executeAsync()
        .thenCompose(
            page -> {
              page.items().forEach(row -> rows.add(row.bytes()));
              return page.hasMore()
                  ? rest(query, page.continuation(), rows)
                  : CompletableFuture.completedFuture(rows);
            });
  }
}
