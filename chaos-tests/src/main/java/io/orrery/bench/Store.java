package io.orrery.bench;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A system under test, through its own Java client. It starts as an empty collection in which every
 * field is indexed.
 */
interface Store extends Driver {
  /** Fails unless the server reports them all as created. They need not be one transaction. */
  CompletableFuture<?> createAll(int lane, List<byte[]> documents);

  /** Sets one field of a document that exists, as durably as a create. */
  CompletableFuture<?> set(int lane, long number, String field, String value);

  /** Prepares a workload, which may be one that only this system has. */
  default ClosedLoop.Source source(Workload workload, Sources common) {
    return common.of(workload, this);
  }
}
