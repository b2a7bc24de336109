package io.orrery.server.config;

import org.jspecify.annotations.Nullable;

/**
 * Where clients reach the account's endpoint, or a region's.
 *
 * @param host its name on the cluster's own network, or null if all endpoints share one host
 * @param port its port there
 * @param publishedPort its port for a client that comes by any other host name
 */
public record EndpointAddress(@Nullable String host, int port, int publishedPort) {
  /** Stands for the account endpoint among the names of regions. */
  public static final String ACCOUNT = "account";

  public static EndpointAddress onPort(int port) {
    return new EndpointAddress(null, port, port);
  }
}
