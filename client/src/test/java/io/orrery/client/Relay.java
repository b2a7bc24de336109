package io.orrery.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;

/** Joins a connection that has been kept waiting to a server. */
final class Relay implements AutoCloseable {
  private final Socket client;
  private final Socket server;

  Relay(Socket client, String url) throws IOException {
    this.client = client;
    this.server = new Socket(InetAddress.getLoopbackAddress(), URI.create(url).getPort());
    new Thread(() -> copy(client, server)).start();
    new Thread(() -> copy(server, client)).start();
  }

  @Override
  public void close() throws IOException {
    client.close();
    server.close();
  }

  private static void copy(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // Closing the relay is what ends the copy.
    }
  }
}
