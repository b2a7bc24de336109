package io.orrery.model;

import static io.orrery.model.OrreryException.unauthorized;

import io.orrery.proto.KeySignature;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Finds whose credential a request carries: a key's recent signature, or a token. Thread-safe. */
public final class Authenticator {
  private static final String SIGNATURE_FIELD = "sig=";

  /** A request's headers of these names, each null when absent. */
  public record Credentials(
      @Nullable String authorization, @Nullable String msDate, @Nullable String httpDate) {
    /** Leaves out the authorization. */
    @Override
    public String toString() {
      return "credentials dated " + msDate;
    }
  }

  private record ParsedDate(String text, long millis) {}

  private final InstantSource clock;

  /** Nearly every request carries the same date as the one before, and parsing it is slow. */
  private volatile ParsedDate lastDate = new ParsedDate("", 0);

  public Authenticator(InstantSource clock) {
    this.clock = clock;
  }

  /** Throws a 401 for a missing or wrong signature, and a 403 for one that has expired. */
  public Principal check(
      Keyring account, Credentials credentials, String verb, String type, String link) {
    if (credentials.authorization() == null) {
      throw unauthorized("The authorization header is missing.");
    }
    String fields = decode(credentials.authorization());
    if (fields.startsWith(ResourceToken.TYPE)) {
      return ResourceToken.verify(account, fields);
    }
    String msDate = credentials.msDate() == null ? "" : credentials.msDate();
    String httpDate = credentials.httpDate() == null ? "" : credentials.httpDate();
    String date = msDate.isEmpty() ? httpDate : msDate;
    if (date.isEmpty()) {
      throw unauthorized("The x-ms-date header is missing.");
    }
    byte[] given = signatureIn(fields);
    for (AccountKey key : account.keys()) {
      if (MessageDigest.isEqual(key.signature().sign(verb, type, link, msDate, httpDate), given)) {
        checkRecent(date);
        return new Principal(key, null);
      }
    }
    throw unauthorized(
        "The signature is wrong. Check the account key, and that the text signed was "
            + JsonText.quote(KeySignature.signedText(verb, type, link, msDate, httpDate))
            + ".");
  }

  private void checkRecent(String date) {
    if (Math.abs(clock.millis() - millisOf(date)) > Limits.SIGNATURE_LIFETIME.toMillis()) {
      throw OrreryException.forbidden(
          "The signature is dated %s, more than %s minutes from the server's time, %s."
              .formatted(
                  date, Limits.SIGNATURE_LIFETIME.toMinutes(), KeySignature.date(clock.instant())));
    }
  }

  private static String decode(String authorization) {
    try {
      return PercentEncoding.decode(authorization);
    } catch (IllegalArgumentException e) {
      throw notAMasterToken();
    }
  }

  private static byte[] signatureIn(String fields) {
    try {
      int start = fields.indexOf(SIGNATURE_FIELD);
      if (start < 0 || !fields.contains("type=master")) {
        throw notAMasterToken();
      }
      int end = fields.indexOf('&', start);
      return Base64.getDecoder()
          .decode(
              fields.substring(start + SIGNATURE_FIELD.length(), end < 0 ? fields.length() : end));
    } catch (IllegalArgumentException e) {
      throw notAMasterToken();
    }
  }

  private static OrreryException notAMasterToken() {
    return unauthorized(
        "The authorization header must be type=master&ver=1.0&sig=SIGNATURE, or a resource token,"
            + " percent-encoded. Orrery does not support Microsoft Entra ID.");
  }

  private long millisOf(String date) {
    ParsedDate parsed = lastDate;
    if (!parsed.text().equals(date)) {
      try {
        Instant time = DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
        parsed = new ParsedDate(date, time.toEpochMilli());
      } catch (DateTimeParseException e) {
        throw unauthorized("The request's date must look like Tue, 01 Nov 1994 08:12:31 GMT.");
      }
      lastDate = parsed;
    }
    return parsed.millis();
  }
}
