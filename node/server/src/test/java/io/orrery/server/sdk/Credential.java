package io.orrery.server.sdk;

import io.orrery.model.PercentEncoding;
import io.orrery.proto.KeySignature;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** Makes the headers with which a request, or a stream, proves who sends it. */
interface Credential {
  Credential NONE = (verb, type, link) -> Map.of();

  Map<String, String> headers(String verb, String type, String link);

  static Credential ofKey(String key) {
    return ofKey(key, Duration.ZERO);
  }

  static Credential ofKey(String key, Duration age) {
    KeySignature signature = new KeySignature(key);
    return (verb, type, link) -> {
      String date = KeySignature.date(Instant.now().minus(age));
      return Map.of(
          "x-ms-date", date, "authorization", signature.authorization(verb, type, link, date));
    };
  }

  static Credential ofToken(String token) {
    return (verb, type, link) -> Map.of("authorization", PercentEncoding.encode(token));
  }
}
