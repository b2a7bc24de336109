package io.orrery.bench;

import static com.google.common.base.Verify.verify;

import io.orrery.client.Change;
import io.orrery.client.ChangeFeed;
import io.orrery.client.ChangeFeedProcessor;
import io.orrery.client.ChangePage;
import io.orrery.client.Container;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The workloads that consume a change feed. */
final class FeedLoads {
  private static final int PAGE_SIZE = 1000;

  private FeedLoads() {}

  /** One reader, which goes through the loaded documents again and again. */
  static final class Rereader implements ClosedLoop.Source {
    private final ChangeFeed feed;
    private final String start;
    private final Documents documents;
    private final long count;
    private String position;
    private long seen;

    /** The feed must have {@code count} changes after {@code start}. */
    Rereader(ChangeFeed feed, String start, Documents documents, long count) {
      this.feed = feed.pageSize(PAGE_SIZE);
      this.start = start;
      this.documents = documents;
      this.count = count;
      this.position = start;
    }

    @Override
    public CompletableFuture<?> next(int lane) {
      return feed.page(position).executeAsync().thenApply(this::advance);
    }

    private ClosedLoop.Several advance(ChangePage page) {
      seen += page.changes().size();
      position = page.continuation();
      if (!page.changes().isEmpty()) {
        byte[] last = page.changes().get(page.changes().size() - 1).current().orElseThrow().bytes();
        verify(documents.matches(Documents.numberOf(last), last), "A change came back changed");
      }
      if (page.caughtUp()) {
        verify(seen == count, "The feed gave %s changes, not %s", seen, count);
        seen = 0;
        position = start;
      }
      return new ClosedLoop.Several(page.changes().size());
    }
  }

  /** Each operation creates a document, and ends once a processor's handler has been given it. */
  static final class Relay implements ClosedLoop.Source {
    private final Container container;
    private final Documents documents;
    private final ChangeFeedProcessor processor;
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();

    Relay(Container container, Container leases, Documents documents) {
      this.container = container;
      this.documents = documents;
      processor =
          container
              .processor("bench", leases)
              .fromNow()
              .onError(
                  failure -> awaited.values().forEach(one -> one.completeExceptionally(failure)))
              .start((range, changes) -> changes.forEach(this::receive));
    }

    @Override
    public CompletableFuture<?> next(int lane) {
      long number = numbers.getAndIncrement();
      CompletableFuture<Void> received = new CompletableFuture<>();
      awaited.put(number, received);
      return container
          .create(documents.json(number))
          .minimal()
          .executeAsync()
          .thenCompose(created -> received);
    }

    @Override
    public void close() {
      processor.close();
    }

    private void receive(Change change) {
      byte[] document = change.current().orElseThrow().bytes();
      long number = Documents.numberOf(document);
      verify(documents.matches(number, document), "Document %s came back changed", number);
      CompletableFuture<Void> received = awaited.remove(number);
      if (received != null) {
        received.complete(null);
      }
    }
  }
}
