package io.orrery.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.server.config.EndpointAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdvertisedEndpointsTest {
  private static final Map<String, EndpointAddress> ONE_HOST =
      Map.of("account", EndpointAddress.onPort(8081), "east", EndpointAddress.onPort(8083));
  private static final Map<String, EndpointAddress> CONTAINERS =
      Map.of(
          "account", new EndpointAddress("account-gateway", 8081, 8081),
          "west", new EndpointAddress("west-gateway", 8081, 8082),
          "east", new EndpointAddress("east-gateway", 8081, 9000));

  @ParameterizedTest
  @CsvSource({
    "localhost:8081, https://localhost:8083",
    "db.example:18081, https://db.example:18083",
    "[::1]:8081, https://[::1]:8083",
    "db.example, https://db.example:445",
    "localhost:65535, https://localhost:8083",
    "'', https://localhost:8083",
    "a/b\"c:8081, https://localhost:8083",
    "localhost:port, https://localhost:8083"
  })
  void followsTheHostAndPortThatTheClientCameBy(String authority, String advertised) {
    assertThat(new AdvertisedEndpoints("account", 8081, () -> ONE_HOST).of("east", true, authority))
        .isEqualTo(advertised);
  }

  @ParameterizedTest
  @CsvSource({
    "account, account-gateway:8081, https://east-gateway:8081",
    "account, localhost:8081, https://localhost:9000",
    "account, host.docker.internal:8081, https://host.docker.internal:9000",
    "west, West-Gateway:8081, https://east-gateway:8081",
    "west, localhost:8082, https://localhost:9000",
    "east, localhost:9000, https://localhost:9000"
  })
  void tellsTheClustersNetworkFromTheHost(String place, String authority, String advertised) {
    assertThat(new AdvertisedEndpoints(place, 8081, () -> CONTAINERS).of("east", true, authority))
        .isEqualTo(advertised);
  }

  @Test
  void aRegionWithoutAnAddressIsServedByTheAccountEndpoint() {
    assertThat(
            new AdvertisedEndpoints("east", 8083, () -> ONE_HOST).of("asia", false, "here:18083"))
        .isEqualTo("http://here:18081");
  }
}
