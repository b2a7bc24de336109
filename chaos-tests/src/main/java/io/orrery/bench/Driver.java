package io.orrery.bench;

import io.orrery.proto.api.ConsistencyLevel;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Carries operations over one interface. Each lane has one operation in flight at a time. Documents
 * and rows are JSON.
 */
interface Driver extends AutoCloseable {
  /** Fails unless the server reports the document as created. */
  CompletableFuture<?> create(int lane, long number, byte[] json);

  /** Yields the stored document, or fails. */
  CompletableFuture<byte[]> read(int lane, long number, ConsistencyLevel level);

  /** Yields all the rows of a query at Session, with a value for its parameter. */
  CompletableFuture<List<byte[]>> query(int lane, Queries.Kind query, long parameter);

  @Override
  void close();
}
