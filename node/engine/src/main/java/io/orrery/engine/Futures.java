package io.orrery.engine;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Waits for several things at once. */
final class Futures {
  private Futures() {}

  /** Completes once all have, and fails if any has failed. */
  static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }
}
