package io.orrery.client;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.orrery.proto.api.Response;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * The client's one thread. Routing, retries, deadlines and sockets all live on it, so none of them
 * needs a lock, and one periodic sweep stands in for a timer per call.
 */
final class Transport {
  private static final long SWEEP_MILLIS = 25;

  private final Settings settings;
  private final EventLoopGroup group;
  private final EventLoop loop;
  private final Router router;
  private final AtomicInteger inFlight = new AtomicInteger();
  private final Set<Exchange<?>> backingOff = new HashSet<>();
  private boolean closed;

  Transport(Settings settings) {
    this.settings = settings;
    Dialer dialer = new Dialer(settings.credentials());
    group =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("orrery-client", true), NioIoHandler.newFactory());
    loop = group.next();
    router = new Router(settings, url -> new Endpoint(url, dialer, loop));
    loop.scheduleWithFixedDelay(
        () -> router.sweep(System.nanoTime()), SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
  }

  Settings settings() {
    return settings;
  }

  Duration timeout() {
    return settings.timeout();
  }

  Router router() {
    return router;
  }

  boolean isClosed() {
    return closed;
  }

  /** Safe on any thread. */
  <T> CompletableFuture<T> submit(Call call, int toleratedStatus, Function<Response, T> decoder) {
    if (inFlight.incrementAndGet() > settings.maxInFlight()) {
      finished();
      String message = "The client already has " + settings.maxInFlight() + " operations in flight";
      return CompletableFuture.failedFuture(new OrreryException(429, 0, message, false));
    }
    Exchange<T> exchange = new Exchange<>(this, call, toleratedStatus, decoder);
    try {
      loop.execute(exchange);
    } catch (RejectedExecutionException stopped) {
      exchange.abort();
    }
    return exchange.result();
  }

  void finished() {
    inFlight.decrementAndGet();
  }

  void retryAfter(Exchange<?> exchange, long nanos) {
    backingOff.add(exchange);
    loop.schedule(
        () -> {
          if (backingOff.remove(exchange)) {
            exchange.run();
          }
        },
        nanos,
        TimeUnit.NANOSECONDS);
  }

  void checkMayBlock() {
    if (loop.inEventLoop()) {
      throw new IllegalStateException(
          "execute() would block the client's own thread; in a future's stage use executeAsync()");
    }
  }

  void close() {
    try {
      loop.execute(this::stop);
    } catch (RejectedExecutionException alreadyClosed) {
      return;
    }
    if (!loop.inEventLoop()) {
      group.terminationFuture().awaitUninterruptibly(5, TimeUnit.SECONDS);
    }
  }

  private void stop() {
    closed = true;
    List<Exchange<?>> waiting = List.copyOf(backingOff);
    backingOff.clear();
    waiting.forEach(Exchange::abort);
    router.close();
    // The short quiet period lets gRPC's own shutdown tasks run.
    group.shutdownGracefully(10, 2000, TimeUnit.MILLISECONDS);
  }
}
