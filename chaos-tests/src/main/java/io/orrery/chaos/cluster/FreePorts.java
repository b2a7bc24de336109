package io.orrery.chaos.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free ports on loopback, and gives none twice. */
public final class FreePorts {
  /** Below the ports of outgoing connections, which could take that of a node that is down. */
  private static final int FIRST = 23_000;

  private static final int COUNT = 1000;

  private final int firstOffset = ThreadLocalRandom.current().nextInt(COUNT);
  private int tried;

  public int next() throws IOException {
    while (tried < COUNT) {
      int port = FIRST + (firstOffset + tried++) % COUNT;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next may be free.
      }
    }
    throw new BindException("Too few free ports from " + FIRST + " on");
  }
}
