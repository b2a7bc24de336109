package io.orrery.server;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Collection;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Finds a port that is taken before anything has been written or started. */
public final class Ports {
  public static final int HIGHEST = 65_535;

  /** Systems give outgoing connections the ports from 32768 up, so blocks are taken below. */
  private static final int FIRST_OF_BLOCKS = 24_000;

  private static final int END_OF_BLOCKS = 32_000;
  private static final int ATTEMPTS = 50;

  /** Moves on at each call, so that a process never hands out a block that it has yet to bind. */
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(80) * 100);

  private Ports() {}

  /** Returns the first of so many consecutive loopback ports that are all free. */
  public static int freeBlock(int size) throws IOException {
    for (int attempt = 1; ; attempt++) {
      int first = FIRST_OF_BLOCKS + NEXT.getAndAdd(size) % (END_OF_BLOCKS - FIRST_OF_BLOCKS);
      try {
        checkFree(IntStream.range(first, first + size).mapToObj(Ports::onLoopback).toList());
        return first;
      } catch (BindException taken) {
        if (attempt == ATTEMPTS) {
          throw taken;
        }
      }
    }
  }

  public static InetSocketAddress onLoopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  public static void checkFree(Collection<InetSocketAddress> addresses) throws IOException {
    for (InetSocketAddress address : addresses) {
      try (ServerSocket probe = new ServerSocket()) {
        probe.setReuseAddress(true);
        probe.bind(address);
      } catch (IOException e) {
        throw new BindException(
            "Cannot listen on port %d of %s: %s"
                .formatted(address.getPort(), address.getHostString(), e.getMessage()));
      }
    }
  }
}
