package io.orrery.bench;

import io.orrery.proto.api.ConsistencyLevel;
import java.util.concurrent.CompletableFuture;

/** Carries operations over one interface. Each lane has one operation in flight at a time. */
interface Driver extends AutoCloseable {
  /** Fails unless the server reports the document as created. */
  CompletableFuture<?> create(int lane, long number, byte[] json);

  /** Yields the stored document, or fails. */
  CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level);

  @Override
  void close();
}
