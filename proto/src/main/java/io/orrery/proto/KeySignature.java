package io.orrery.proto;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs requests with the account's key, as Cosmos DB's master-key scheme does. Thread-safe. */
public final class KeySignature {
  /** The header, or gRPC metadata key, that carries {@link #authorization}. */
  public static final String AUTHORIZATION_HEADER = "authorization";

  /** The header, or gRPC metadata key, that carries the date that was signed. */
  public static final String DATE_HEADER = "x-ms-date";

  /** A gRPC stream is signed once, with this verb and type and an empty link. */
  public static final String GRPC_VERB = "post";

  public static final String GRPC_TYPE = "grpc";

  private static final String ALGORITHM = "HmacSHA256";
  private static final int NEW_KEY_BYTES = 64;

  private final SecretKeySpec key;

  @SuppressWarnings("ThreadLocalUsage") // A Mac holds the key, so it belongs to this instance.
  private final ThreadLocal<Mac> macs = ThreadLocal.withInitial(this::newMac);

  /** Throws IllegalArgumentException, which does not quote the key, unless it is Base64. */
  public KeySignature(String base64Key) {
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(base64Key);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("The account key is not valid Base64.");
    }
    checkArgument(bytes.length > 0, "The account key is empty.");
    key = new SecretKeySpec(bytes, ALGORITHM);
  }

  /** Draws a key, in Base64. */
  public static String newKey() {
    byte[] key = new byte[NEW_KEY_BYTES];
    new SecureRandom().nextBytes(key);
    return Base64.getEncoder().encodeToString(key);
  }

  /** Formats a time for {@link #DATE_HEADER}. */
  public static String date(Instant time) {
    return DateTimeFormatter.RFC_1123_DATE_TIME.format(time.atOffset(ZoneOffset.UTC));
  }

  /** Returns the percent-encoded value of the authorization header. */
  public String authorization(String verb, String type, String link, String date) {
    String signature = Base64.getEncoder().encodeToString(sign(verb, type, link, date, ""));
    return "type%3Dmaster%26ver%3D1.0%26sig%3D" + URLEncoder.encode(signature, UTF_8);
  }

  /** Eight hexadecimal digits that tell this key from others, and cannot be used to sign. */
  public String fingerprint() {
    return HexFormat.of().formatHex(sign("fingerprint", "", "", "", ""), 0, 4);
  }

  /** Returns the HMAC of {@link #signedText}. */
  public byte[] sign(String verb, String type, String link, String date, String httpDate) {
    return macs.get().doFinal(signedText(verb, type, link, date, httpDate).getBytes(UTF_8));
  }

  /** The text that a signature covers. {@code httpDate} is the Date header, normally empty. */
  public static String signedText(
      String verb, String type, String link, String date, String httpDate) {
    return lower(verb)
        + '\n'
        + lower(type)
        + '\n'
        + link
        + '\n'
        + lower(date)
        + '\n'
        + lower(httpDate)
        + '\n';
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK provides " + ALGORITHM, e);
    }
  }
}
