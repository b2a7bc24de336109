package io.orrery.bench;

import static com.google.common.base.Verify.verify;

import io.orrery.client.Container;
import io.orrery.client.Key;
import io.orrery.proto.api.ConsistencyLevel;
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
  public void close() {}
}
