package io.orrery.engine;

/** Tells a front end which address to advertise for a region. */
public interface Endpoints {
  /**
   * Returns the region's URL, as a client can reach it.
   *
   * @param secure whether the client connected with TLS
   * @param authority the host and port by which the client reached this listener
   */
  String of(String region, boolean secure, String authority);
}
