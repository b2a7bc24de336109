package io.orrery.server;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import io.orrery.engine.Endpoints;
import io.orrery.server.config.EndpointAddress;
import io.orrery.server.config.Spellings;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Works out a region's URL from the way in which the client reached this listener. One that used
 * the listener's configured host is on the cluster's own network, and is given configured hosts.
 * Any other came through a port mapping, a tunnel or another name of the same machine: it keeps its
 * host, and every port moves as far as this listener's did.
 *
 * @param place the region that the listener serves, or {@link EndpointAddress#ACCOUNT}
 * @param port the port that the listener is bound to
 * @param addresses by place; asked each time, because regions come and go
 */
public record AdvertisedEndpoints(
    String place, int port, Supplier<Map<String, EndpointAddress>> addresses) implements Endpoints {

  @Override
  public String of(String region, boolean secure, String authority) {
    Map<String, EndpointAddress> known = addresses.get();
    EndpointAddress own = known.getOrDefault(place, EndpointAddress.onPort(port));
    // The account endpoint takes any region's requests, so it stands in for one with no address.
    EndpointAddress target =
        region.equals(place)
            ? own
            : known.getOrDefault(region, known.getOrDefault(EndpointAddress.ACCOUNT, own));
    HostAndPort came = parse(authority, secure, own);
    String scheme = secure ? "https://" : "http://";
    if (own.host() != null && Ascii.equalsIgnoreCase(own.host(), came.getHost())) {
      String host = Objects.requireNonNullElse(target.host(), came.getHost());
      return scheme + shifted(host, target.port(), came.getPort() - own.port());
    }
    int shift = came.getPort() - own.publishedPort();
    return scheme + shifted(came.getHost(), target.publishedPort(), shift);
  }

  private static HostAndPort shifted(String host, int port, int shift) {
    int moved = port + shift;
    return HostAndPort.fromParts(host, moved > 0 && moved <= Ports.HIGHEST ? moved : port);
  }

  private static HostAndPort parse(String authority, boolean secure, EndpointAddress own) {
    try {
      HostAndPort given = HostAndPort.fromString(authority).withDefaultPort(secure ? 443 : 80);
      return HostAndPort.fromParts(Spellings.host(given.getHost()), given.getPort());
    } catch (IllegalArgumentException junk) {
      return HostAndPort.fromParts(Objects.requireNonNullElse(own.host(), "localhost"), own.port());
    }
  }
}
