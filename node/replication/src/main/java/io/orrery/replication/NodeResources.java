package io.orrery.replication;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.orrery.storage.StorageBudget;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The threads and memory that all nodes in a process share. */
public final class NodeResources implements AutoCloseable {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MAX_QUEUED_READS = 16_384;
  private static final int MAX_SCRIPTS = 32;
  private static final int MAX_QUEUED_SCRIPTS = 256;

  private final EventLoopGroup eventLoops =
      new MultiThreadIoEventLoopGroup(CORES, threads("net"), NioIoHandler.newFactory());
  private final ExecutorService workers = Executors.newCachedThreadPool(threads("work"));
  private final ThreadPoolExecutor readers =
      new ThreadPoolExecutor(
          2 * CORES,
          2 * CORES,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_QUEUED_READS),
          threads("read"));
  private final ThreadPoolExecutor scripts =
      new ThreadPoolExecutor(
          MAX_SCRIPTS,
          MAX_SCRIPTS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_QUEUED_SCRIPTS),
          threads("script"));
  private final ScheduledExecutorService background =
      new ScheduledThreadPoolExecutor(
          1, threads("background"), new ThreadPoolExecutor.DiscardPolicy());
  private final Map<Class<?>, AutoCloseable> extras = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, threads("timer"), new ThreadPoolExecutor.DiscardPolicy());
  private final StorageBudget storage;

  /** Takes the memory for RocksDB's block cache and write buffers together. */
  public NodeResources(long memoryBytes) {
    storage = new StorageBudget(memoryBytes);
    timer.setRemoveOnCancelPolicy(true);
    scripts.allowCoreThreadTimeOut(true);
  }

  public EventLoopGroup eventLoops() {
    return eventLoops;
  }

  /** May block. It grows as needed, so each user runs only one task of a kind at a time. */
  public Executor workers() {
    return workers;
  }

  /** For requests that wait for the disk or take long to parse. It rejects them when overloaded. */
  public Executor readers() {
    return readers;
  }

  /** For requests that wait for users' scripts. It rejects them when overloaded. */
  public Executor scripts() {
    return scripts;
  }

  /**
   * The process's one instance of something that a later module defines. It is closed with these.
   */
  public <T extends AutoCloseable> T single(Class<T> type, Supplier<T> maker) {
    return type.cast(extras.computeIfAbsent(type, absent -> maker.get()));
  }

  /** For tasks that neither block nor take long. */
  public ScheduledExecutorService timer() {
    return timer;
  }

  /** One thread, for long work that is in no hurry. */
  public ScheduledExecutorService background() {
    return background;
  }

  public StorageBudget storage() {
    return storage;
  }

  /** Every node must have been closed. */
  @Override
  public void close() {
    timer.shutdownNow();
    background.shutdownNow();
    readers.shutdown();
    scripts.shutdown();
    for (AutoCloseable extra : extras.values()) {
      try {
        extra.close();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
    workers.shutdown();
    eventLoops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    storage.close();
  }

  private static ThreadFactory threads(String job) {
    return new DefaultThreadFactory("orrery-" + job, true);
  }
}
