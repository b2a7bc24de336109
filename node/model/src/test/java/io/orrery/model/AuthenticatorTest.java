package io.orrery.model;

import static io.orrery.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.orrery.model.Authenticator.Credentials;
import io.orrery.proto.KeySignature;
import io.orrery.proto.catalog.StoredKeys;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;

class AuthenticatorTest {
  private static final String KEY = "b3JyZXJ5LXRlc3Qta2V5";
  private static final Instant NOW = Instant.parse("2026-04-07T10:00:00Z");
  private static final String DATE = "Tue, 07 Apr 2026 10:00:00 GMT";

  /** Computed by `openssl dgst -sha256 -hmac`. */
  private static final String SIGNATURE = "5sTQqN3ZtipJGvEKughMQkBQ+H/r2yP7Ggmz0S1v7g8=";

  private final Authenticator authenticator = new Authenticator(InstantSource.fixed(NOW));
  private final Keyring keys = Keyring.of("account", StoredKeys.getDefaultInstance(), KEY);

  @Test
  void acceptsASignatureWhetherOrNotItIsEncoded() {
    String plain = "type=master&ver=1.0&sig=" + SIGNATURE;
    assertThatCode(() -> check(plain, DATE)).doesNotThrowAnyException();
    assertThatCode(() -> check(PercentEncoding.encode(plain), DATE)).doesNotThrowAnyException();
  }

  @Test
  void refusesWhatWasSignedDifferently() {
    String otherKey = new KeySignature("b3RoZXI=").authorization("get", "dbs", "dbs/Shop", DATE);
    String otherLink = new KeySignature(KEY).authorization("get", "dbs", "dbs/shop", DATE);
    assertRefused(401, "\"get\\ndbs\\ndbs/Shop\\ntue, 07 apr", () -> check(otherKey, DATE));
    assertRefused(401, "signature is wrong", () -> check(otherLink, DATE));
  }

  @Test
  void refusesMissingAndMalformedHeaders() {
    assertRefused(401, "authorization header is missing", () -> check(null, DATE));
    assertRefused(401, "x-ms-date header is missing", () -> check("x", null));
    assertRefused(401, "token is malformed", () -> check("type=resource&ver=1&sig=AAAA", DATE));
    assertRefused(401, "type=master", () -> check("type=master&ver=1.0&sig=%zz", DATE));
    assertRefused(401, "date must look like", () -> signedOn("yesterday"));
  }

  @Test
  void aSignatureLastsFifteenMinutes() {
    assertThatCode(() -> signedOn(minutesFromNow(-15))).doesNotThrowAnyException();
    assertRefused(403, "15 minutes", () -> signedOn(minutesFromNow(-16)));
    assertRefused(403, "15 minutes", () -> signedOn(minutesFromNow(16)));
  }

  @Test
  void aBadKeyIsNotQuoted() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new KeySignature("secret!"))
        .withMessage("The account key is not valid Base64.")
        .withNoCause();
  }

  private static String minutesFromNow(int minutes) {
    return KeySignature.date(NOW.plus(Duration.ofMinutes(minutes)));
  }

  private void signedOn(String date) {
    check(new KeySignature(KEY).authorization("get", "dbs", "dbs/Shop", date), date);
  }

  private void check(String authorization, String date) {
    authenticator.check(keys, new Credentials(authorization, date, null), "GET", "dbs", "dbs/Shop");
  }
}
